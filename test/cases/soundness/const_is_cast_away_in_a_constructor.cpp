// The constructor changes `n` through its const reference, so the bound is 13.
#include "case.h"

struct Override {
  Override(const int &setting, int value) { const_cast<int &>(setting) = value; }
};

int main(void) {
  static float a[40];
  int n = 8;
  const Override scope(n, 13);
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++) a[i] = 1;
  show(a, sizeof a);
}
