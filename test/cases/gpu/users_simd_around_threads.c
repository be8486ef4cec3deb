// occurs: 1+ omp\s+target\s+teams
#include "case.h"

// begin
static void blur(int n, const float *in, float *out) {
  float rows[6][12];
#pragma weave auto gpu
  {
    for (int i = 0; i < 6; i++)
      for (int j = 0; j < 12; j++) rows[i][j] = in[i * 12 + j] / (float)n + in[(i + 1) * 12 + j] / 3;
#pragma omp parallel for simd
    for (int i = 0; i < 6; i++)
      for (int j = 0; j < 10; j++) out[i * 10 + j] += rows[i][j + 2] + rows[i][j];
  }
}
// end

int main(void) {
  float in[84], out[60];
  fill(in, 84), fill(out, 60);
  blur(7, in, out);
  show(out, sizeof out);
}
