// `before` keeps the 8 that it was given, although the member then changes through a pointer that the constructor made.
#include "case.h"

struct Cursor {
  int line = 8, column = 0;
  int *active = &line;
};

int main(void) {
  static float a[40];
  Cursor cursor;
  const int before = cursor.line;
  *cursor.active = 13;
#pragma weave split(i, 4)
  for (int i = 0; i < before; i++) a[i] = 1;
  show(a, sizeof a);
}
