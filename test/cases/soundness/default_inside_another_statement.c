// The `default` stands in a block behind a `break`, where the model would not look for it.
// refused: case inside
#include <stdio.h>

int main(void) {
  int kind[4] = {0, 1, 1, 1}, a[5] = {0};
#pragma weave reverse(i)
  for (int i = 0; i < 4; i++) switch (kind[i]) {
    case 0: break; {
    default: a[i + 1] = a[i] + 1;
    }
    }
  printf("%d\n", a[4]);
}
