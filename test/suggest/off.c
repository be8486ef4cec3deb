// `off` is an obstacle to `auto`, and leaves no trace.
// RUN: %case %s
// occurs: 2 omp parallel
// occurs: 0 weave\s+off
#include "../cases/case.h"

// begin
void three(int n, float *a) {
#pragma weave auto
  {
    for (int i = 0; i < n; i++) a[i] = 1 / (a[i] + 3) / (a[i] + 5);
#pragma weave off
    for (int y = 0; y < 2; y++)
      for (int i = 0; i < n; i++) a[i] = 1 / (a[i] + 4) / (a[i] + 6);
    for (int i = 0; i < n; i++) a[i] = 1 / (a[i] + 7) / (a[i] + 8);
  }
}

void none(int n, float *a) {
#pragma weave auto
  {
#pragma weave off
    for (int i = 0; i < n; i++) a[i] = 1 / (a[i] + 3) / (a[i] + 5);
  }
#pragma off(unreferenced)
}
// end

int main(void) {
  static float a[100000];
  fill(a, 100000);
  three(100000, a), none(100000, a);
  show(a, sizeof a);
}
