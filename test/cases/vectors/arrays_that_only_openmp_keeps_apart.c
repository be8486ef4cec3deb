// With a gather in the user's own parallel loop the guard does not part the arrays, so they may overlap.
// occurs: 1+ f32x|vector_size|omp simd
#include "case.h"
#include <math.h>

// begin
// An overlapping last vector would take some roots twice.
static void tail(int n, int offset, const int *index, const float *in, float *out, float *picked) {
#pragma weave vectorize(i)
  {
#pragma omp parallel for
    for (int i = 0; i < n; i++) picked[i] = in[index[i]];
#pragma omp parallel for
    for (int i = 0; i < n; i++) out[i] = sqrtf(fabsf(in[i + offset]));
  }
}

// The load of in[2 * i + offset] must not pass the waiting store to out[2 * i].
static void waiting(int n, int offset, const int *index, const float *in, float *out) {
#pragma weave vectorize(i)
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    out[2 * i] = sqrtf(fabsf(in[index[i]]));
    out[2 * i + 1] = in[2 * i + offset];
  }
}

// A transposed tile of `left` must not be loaded before the recurrence along the row has written it.
static void columns(int n, int m, const int *index, const float *left, float *out) {
#pragma weave vectorize(i)
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m - 1; j++) out[i * m + j] = left[i * m + j] * 0.5f + left[index[i]];
}
// end

int main(void) {
  static float a[1000], picked[37];
  int index[37];
  fill(a, 1000);
  for (int i = 0; i < 37; i++) index[i] = i;
  tail(37, 8, index, a, a + 8, picked), show(a, sizeof a);
  fill(a, 1000);
  for (int i = 0; i < 37; i++) index[i] = 2 * i + 8;
  waiting(37, 8, index, a, a + 8), show(a, sizeof a);
  fill(a, 1000);
  for (int i = 0; i < 37; i++) index[i] = i * 20;
  columns(37, 20, index, a, a + 1), show(a, sizeof a);
}
