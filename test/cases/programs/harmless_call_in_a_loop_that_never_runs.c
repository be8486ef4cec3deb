// No new loop calls `note`, and the compiler must not call it unused.
#include "case.h"

enum { Halo = 0 };
static int notes;
static void note(int row) { notes += row; }

int main(void) {
  float a[40][8];
  fill(a[0], 320);
#pragma weave reorder(j, i) harmless(note)
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < Halo; j++) {
      note(i);
      a[i][j] = 0;
    }
  show(a, sizeof a), show(&notes, sizeof notes);
}
