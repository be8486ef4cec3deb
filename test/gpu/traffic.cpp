// Counts launches and copies on Clang's host device, which has memory of its own.
// RUN: %loopweave %s -o %t.cpp --fallback=abort
// RUN: %clangxx -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu %t.cpp -o %t
// RUN: env LIBOMPTARGET_INFO=48 OMP_TARGET_OFFLOAD=mandatory %t 2>&1 | FileCheck %s --implicit-check-not=Copying --implicit-check-not=Launching
// RUN: %loopweave explain %s | FileCheck %s --check-prefix=EXPLAIN
#include <cstdio>
#include <vector>

// CHECK: one kernel
// CHECK-COUNT-2: Copying data from host to device{{.*}}Size=200,
// CHECK: Launching
// CHECK: Copying data from device to host{{.*}}Size=400,
// EXPLAIN: a: 4 * ({{.*}}) bytes to the device
// EXPLAIN: out: 4 * ({{.*}}) bytes from the device
// EXPLAIN: kernel over ij: blocks and threads
void add_concat_add(int m, int n, const float *a, const float *b, float *out) {
  std::vector<float> joined(2 * m * n);
#pragma fuse gpu
  {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) joined[i * n + j] = a[i * n + j] + b[i * n + j];
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) joined[(i + m) * n + j] = b[i * n + j];
    for (int i = 0; i < 2 * m; i++)
      for (int j = 0; j < n; j++) out[i * n + j] = joined[i * n + j] + joined[i * n + j];
  }
}

// Only the elements from 10 on are touched, and the temporary never crosses.
// CHECK: five steps
// CHECK: Copying data from host to device{{.*}}Size=160,
// CHECK-COUNT-10: Launching
// CHECK: Copying data from device to host{{.*}}Size=160,
// EXPLAIN: on the device only
void smooth(int steps, int n, float *a) {
  std::vector<float> next(n);
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    for (int i = 11; i < n - 1; i++) next[i] = a[i - 1] + a[i + 1];
    for (int i = 11; i < n - 1; i++) a[i] = next[i];
  }
}

// CHECK: nothing to do
int main() {
  std::vector<float> a(50), b(50), out(100);
  fputs("one kernel\n", stderr);
  add_concat_add(5, 10, a.data(), b.data(), out.data());
  fputs("five steps\n", stderr);
  smooth(5, 50, a.data());
  fputs("nothing to do\n", stderr);
  add_concat_add(0, 10, nullptr, nullptr, nullptr);
  smooth(0, 50, a.data());
}
