// `explain` weighs launches and transfers against the original loops.
// RUN: %loopweave explain %s -- -fopenmp | FileCheck %s

// CHECK-LABEL: : region
// CHECK: for 1 launch and
// CHECK: the transfers cost more than the device saves
void scale(int n, float *a) {
#pragma weave gpu
  for (int i = 0; i < n; i++) a[i] *= 2;
}

// CHECK-LABEL: : region
// CHECK: for 100 launches and
// CHECK-NOT: cost more
// CHECK-NOT: too little work
void settle(int n, int left, int *a) {
#pragma weave gpu
  while (left > 0) {
    left = 0;
    for (int i = 0; i < n; i++) a[i] /= 3, left += a[i] != 0;
  }
}

// CHECK-LABEL: : region
// CHECK: neighbouring threads touch elements of a that lie far apart
// CHECK: too little work, or too few threads
void running_sums(int n, float a[2][1 << 23]) {
#pragma weave gpu
  for (int y = 0; y < 2; y++)
    for (int x = 1; x < n; x++) a[y][x] += a[y][x - 1];
}
