// Each later assignment may be skipped, so the value that the loop leaves is still needed.
// refused: last
#include "case.h"

int afterAnd(int n, int flag, const int *in) {
  int last = -1;
#pragma weave reverse(i)
  for (int i = 0; i < n; i++)
    if (in[i] > 50) last = i;
  if (flag && (last = 3) > 0) n = 0;
  for (; n < 0; last = 4) n++;
  n = flag ? (last = 5) : 0;
  return last + n;
}

int main(void) {
  int in[20];
  fill_int(in, 20, 100);
  printf("%d\n", afterAnd(20, 0, in));
}
