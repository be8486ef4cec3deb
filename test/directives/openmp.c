// The user's own OpenMP keeps its meaning, or the schedule is refused.
// RUN: not %loopweave check %s -- -fopenmp 2>&1 | FileCheck %s --implicit-check-not=error:

void each_thread(int n, const float *in, float *mine, float *out) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: fuse would share out code that every thread of the team runs
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) mine[i] = in[i] * 2;
#pragma omp for
    for (int i = 0; i < n; i++) out[i] = mine[i];
  }
}

float last_of_thread(int n, const float *in, float *out) {
  float last = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} error: split(i, 4) would set last on only one thread of the team
#pragma weave split(i, 4)
#pragma omp for
  for (int i = 0; i < n; i++) out[i] = last = in[i];
  return last;
}

void inner_loops_of_static(int n, const float *in, float *out) {
#pragma weave split(j, 4) vectorize(ji)
#pragma omp for schedule(static)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i * n + j] = in[j];
}

int other_operation(int n, const int *in) {
  int best = 0;
#pragma weave split(i, 4)
  // CHECK: :[[@LINE+1]]:{{.*}} error: the reduction of 'best' cannot be kept: the loop updates it by another operation
#pragma omp parallel for reduction(max : best)
  for (int i = 0; i < n; i++) best += in[i];
  return best;
}

void linear_without_step(int n, float *out) {
  int k = 0;
#pragma weave split(i, 4)
  // CHECK: :[[@LINE+1]]:{{.*}} error: the clause 'linear' steps 'k' in a way that the loop's own statements do not
#pragma omp parallel for linear(k : 2)
  for (int i = 0; i < n; i++) out[k] = i;
}

float only_in_its_loop(int n, const float *in, float *out) {
  float sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) would change the order
#pragma weave reverse(i)
  {
    for (int i = 0; i < n; i++) sum += in[i];
#pragma omp parallel for reduction(+ : sum)
    for (int j = 0; j < n; j++) sum += out[j];
  }
  return sum;
}

void inside_lanes(int n, float *out) {
#pragma omp simd
  for (int k = 0; k < 8; k++) {
    // CHECK: :[[@LINE+1]]:{{.*}} error: parallel(i) would start threads inside an 'omp simd' loop
#pragma weave parallel(i)
    for (int i = 0; i < n; i++) out[k * n + i] = k;
  }
}
