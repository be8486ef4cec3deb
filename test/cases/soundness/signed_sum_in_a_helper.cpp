// In another order the partial sums could overflow, and the helper adds in a signed type.
// refused: overflow unsigned
#include "case.h"

static void add(long &sum, int value) { sum += value; }

long total(const int *a, int n) {
  long sum = 0;
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) add(sum, a[i]);
  return sum;
}

int main() { printf("%ld\n", total(ints(40).data(), 40)); }
