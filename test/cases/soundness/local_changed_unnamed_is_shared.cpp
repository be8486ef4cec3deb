// Locals that the region changes without naming them must not be copied for each thread.
#include "case.h"

#define ONE_AT_A_TIME _Pragma("weave split(i, 8) split(io, 1) parallel(ioi)")

__attribute__((noinline)) int through_a_lambda(int n, const int *a, int *out) {
  int least = 100;
  const auto step = [&] {
    for (int i = 0; i < n; i++) {
      out[i] = a[i];
      if (a[i] < least) least = a[i];
    }
  };
  ONE_AT_A_TIME { step(); }
  return least;
}

__attribute__((noinline)) int through_two_lambdas(int n, const int *a, int *out) {
  int least = 100;
  const auto keep = [&](int next) { least = next < least ? next : least; };
  const auto visit = [&](int at) { keep(out[at] = a[at] + least); };
  ONE_AT_A_TIME
  for (int i = 0; i < n; i++) visit(i), out[i] += least;
  return least;
}

__attribute__((noinline)) int through_a_reference(int n, const int *a, int *out) {
  int least = 100;
  int &kept = least;
  ONE_AT_A_TIME
  for (int i = 0; i < n; i++) {
    if (a[i] < least) kept = a[i];
    out[i] = least;
  }
  return least;
}

__attribute__((noinline)) int through_a_pointer(int n, const int *a, int *out) {
  int least = 100;
  int *const kept = &least;
  ONE_AT_A_TIME
  for (int i = 0; i < n; i++) {
    if (a[i] < least) *kept = a[i];
    out[i] = least;
  }
  return least;
}

int main() {
  int a[40], out[40];
  for (int i = 0; i < 40; i++) a[i] = 20 - i * 7 % 41;
  for (const auto kernel : {through_a_lambda, through_two_lambdas, through_a_reference, through_a_pointer}) {
    const int least = kernel(40, a, out);
    show(&least, sizeof least), show(out, sizeof out);
  }
}
