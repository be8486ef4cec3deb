// An empty bounding box, INT_MAX to INT_MIN, has no iteration, although the difference of its bounds overflows.
#include "case.h"
#include <limits.h>

__attribute__((noinline)) void clear(int low, int high, int *row) {
  #pragma weave parallel(x)
  for (int x = low; x < high; x++) row[x - low] = 1;
}

int main(void) {
  int row[8] = {0};
  volatile int low = INT_MAX, high = INT_MIN;
  clear(low, high, row);
  printf("%d\n", row[0]);
}
