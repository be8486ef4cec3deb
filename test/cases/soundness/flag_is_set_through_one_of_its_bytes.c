// A 1 in the second byte makes `state` 256, which the loop keeps.
// may-refuse
#include "case.h"

int main(void) {
  static float a[400];
  int state = 0;
  ((unsigned char *)&state)[1] = 1;
#pragma weave vectorize(x)
  for (int x = 0; x < 400; x++)
    if (a[x] > 5) state = 1;
  printf("%d\n", state);
}
