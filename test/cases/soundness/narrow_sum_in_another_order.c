// Sums and products of narrow types are worked out in `int`. In the order of the source none overflows that.
#include "case.h"
#include <limits.h>

#define ADD(to, term) to += term

void fold(int n, const int *terms, const int *bins, short *sums, unsigned short *product,
          signed char *restrict tally) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    sums[0] += terms[i];
    sums[1] = terms[i] + sums[1];
    sums[2] -= i ? -terms[i] : 0 - terms[i];
    ADD(sums[3], terms[i]);
    *product *= (unsigned short)(i == 1 ? 0 : 65535 - i / 2);
    tally[bins[i]] += terms[i];
    sums[4]++;
  }
}

int main(void) {
  const int terms[] = {-5, INT_MAX, 20, 30}, bins[] = {1, 1, 1, 0};
  short sums[5] = {0};
  unsigned short product = 3;
  signed char tally[2] = {0};
  fold(4, terms, bins, sums, &product, tally);
  printf("%d %d %d %d %d %d %d %d\n", sums[0], sums[1], sums[2], sums[3], sums[4], product, tally[0], tally[1]);
}
