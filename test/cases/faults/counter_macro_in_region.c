// Each copy of the text would count on, and so change this value and every later one.
// refused: __COUNTER__
#include "case.h"

#define NEXT_ID __COUNTER__

void label(int n, int *out) {
#pragma weave split(i, 4) unroll(ii)
  for (int i = 0; i < n; i++) out[i] = NEXT_ID;
}

int main(void) {}
