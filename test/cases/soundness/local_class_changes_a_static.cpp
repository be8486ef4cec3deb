// A method of a local class changes the static `count`, so the bound is 13.
#include "case.h"

int main(void) {
  static float a[40];
  static int count = 8;
  struct Registry {
    static void add(int more) { count += more; }
  };
  Registry::add(5);
#pragma weave split(i, 4)
  for (int i = 0; i < count; i++) a[i] = 1;
  show(a, sizeof a);
}
