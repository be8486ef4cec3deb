// The guard knows how far each quotient reaches, for either sign, and sees when that meets the output.
// fallback
// occurs: 1 omp parallel
#include "case.h"

// begin
static void spread(int rows, int n, int pitch, int group, const float *scales, float *out) {
#pragma weave parallel(r) reverse(r)
  for (int r = 0; r < rows; r++)
    for (int i = 0; i < n; i++) out[r] += scales[(r * pitch + i) / group] + scales[(r * pitch + i) / 4];
}
// end

int main(void) {
  float arena[120];
  fill(arena, 120);
  for (int pitch = -8; pitch <= 8; pitch += 8)
    for (int group = -3; group <= 3; group += 2)
      for (int at = 0; at < 115; at++) spread(5, 6, pitch, group, arena + 60, arena + at), show(arena, sizeof arena), fill(arena, 120);
}
