// A stored constant keeps its product fused in a file that asks for contraction itself.
// clang-only
#include "fused.h"

#pragma STDC FP_CONTRACT ON

KERNEL {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = 0.3f;
    for (int i = 0; i < n; i++) out[i] = t[i] * 0.7f + a[i];
  }
}
