// What the clauses keep from the loop is untouched after it. The reference is built without
// OpenMP, so it says itself what must hold.
// occurs: 1+ \bio\b
#include "case.h"

int global = 3;

// begin
void run(int n, const float *in, float *out, float *after) {
  int i = -1, j = -2;
  float t = 5, row[3] = {1, 2, 3};
#pragma weave split(i, 8)
#pragma omp parallel for private(j, t, global) firstprivate(row)
  for (i = 0; i < n; i++) {
    t = in[i] * 2, global = i;
    for (j = 1; j < 3; j++) row[j] = t + j;
    out[i] = row[0] + row[1] * row[2] + global;
  }
  after[0] = i, after[1] = j, after[2] = t, after[3] = row[1], after[4] = global;
}
// end

int main() {
  auto in = floats(50), out = floats(50);
  float after[5];
  run(50, in.data(), out.data(), after);
  show(out);
#ifndef _OPENMP
  after[0] = -1, after[1] = -2, after[2] = 5, after[3] = 2, after[4] = 3;
#endif
  for (const float value : after) printf("%g ", value);
}
