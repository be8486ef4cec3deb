// A time loop inside the block, a callee with its own `omp for`, and `single`, `master` and a barrier between the loops.
// trace: ((PC){6}){2}
#include "case.h"

static void lift(int n, float bias, const float *mid, float *out) {
  int i;
  #pragma omp for
  for (i = 0; i < n; i++) out[i] += probe('C', mid[i] + bias);
}

int advance(int n, int steps, float *edge, float *mid, float *out) {
  int done = 0, j;
  float part;
  #pragma weave fuse(mid, out)
  #pragma omp parallel num_threads(3) private(part)
  {
    const float bias = 0.25f * steps;
    for (int t = 0; t < steps; t++) {
      #pragma omp single
      edge[t] = out[0] + out[n - 1];
      #pragma omp for schedule(static) nowait
      for (j = 0; j < n; j++) {
        part = out[j] * edge[t];
        mid[j] = probe('P', part * part);
      }
      #pragma omp barrier
      lift(n, bias, mid, out);
      #pragma omp master
      done++;
    }
  }
  return done;
}

int main(void) {
  float edge[2], mid[6], out[6];
  fill(out, 6);
  printf("%d\n", advance(6, 2, edge, mid, out));
  show(out, sizeof out);
}
