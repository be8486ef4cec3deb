// `(state = 1) <<= 3` leaves 8, which the loop keeps.
// may-refuse
#include "case.h"

int main() {
  const std::vector<float> a = floats(400);
  int state = 0;
  (state = 1) <<= 3;
#pragma weave vectorize(x)
  for (int x = 0; x < 400; x++)
    if (a[x] > 5) state = 1;
  printf("%d\n", state);
}
