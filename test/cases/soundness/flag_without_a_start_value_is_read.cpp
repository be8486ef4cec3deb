// The loop only sets `found`, so the new loops must not read it before it has a value.
#include "case.h"

#include <unistd.h>

__attribute__((noinline)) static int any(int n, const float *a) {
  bool found;
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++)
    if (a[i] < 5) found = true;
  return found;
}

int main() {
  alarm(5); // Clang makes an endless loop of that read.
  printf("%d\n", any(100, floats(100).data()));
}
