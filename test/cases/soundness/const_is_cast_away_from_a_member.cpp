// `size.n` is 13, since the object itself is not const.
#include "case.h"

struct Size {
  int n;
};

int main(void) {
  static float a[40];
  Size size{8};
  const Size &view = size;
  const_cast<int &>(view.n) = 13;
#pragma weave split(i, 4)
  for (int i = 0; i < size.n; i++) a[i] = 1;
  show(a, sizeof a);
}
