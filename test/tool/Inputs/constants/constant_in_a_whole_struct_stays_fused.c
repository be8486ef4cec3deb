// A constant in a struct that is stored whole keeps its product fused.
// refused: round constant
// clang-only
// with-openmp
#include "fused.h"

typedef struct {
  float x, y;
} Pair;

KERNEL {
  Pair pairs[100];
  (void)t;
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) pairs[i] = (Pair){0.3f, 0.9f};
    for (int i = 0; i < n; i++) out[i] = pairs[i].x * 0.7f + a[i];
  }
}
