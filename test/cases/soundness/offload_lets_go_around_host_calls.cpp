// Between its kernels a region enters a critical section that another offloading thread is in, offloads a part of the
// same array, and throws. None of that may hang, or lose a result.
// occurs: 2 omp\s+target\s+teams
#include "case.h"

static float in[4002], out[2][2000];
static void (*volatile between)(int);

// begin
void smooth(int n, const float *__restrict from, float *__restrict to) {
#pragma weave gpu
  for (int i = 0; i < n; i++) to[i] += from[i] + from[i + 2];
}

void march(int steps, int n, const float *__restrict from, float *__restrict to, void (*call)(int)) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) to[i] += from[i] + from[i + 2];
    call(t);
  }
}
// end

static void second_band(int step) {
#pragma omp critical
  smooth(2000, in + 2000, out[1]);
  if (step == 20) throw step;
}

int main() {
  fill(in, 4002);
  between = second_band;
#pragma omp parallel for num_threads(2)
  for (int thread = 0; thread < 2; thread++) try {
      if (thread == 0) march(30, 2000, in, out[0], between);
      for (int round = 0; thread == 1 && round < 30; round++) second_band(0);
    } catch (int) {
    }
  show(out, sizeof out);
}
