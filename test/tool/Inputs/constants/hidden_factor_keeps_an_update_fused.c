// An update by a product of stored constants stays fused, whatever processor the rewriter is told of.
// clang-only
// with-openmp
#include "fused.h"

KERNEL {
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) t[i] = 0.3f;
    for (int i = 0; i < n; i++) out[i] = 0.11f;
    for (int i = 0; i < n; i++) out[i] -= t[i] * 0.37f;
    for (int i = 0; i < n; i++) t[i] = out[i] * 0.7f + a[i];
  }
}
