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

void barrier_between_loops(int n, int me, int *restrict table, float *restrict a, float *restrict b) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: fuse(a, b) would drop the barrier after an 'omp for'
#pragma weave fuse(a, b)
  {
    for (int k = 0; k < 4; k++) table[me * 4 + k] = me;
#pragma omp for
    for (int i = 0; i < n; i++) a[i] = i;
#pragma omp for
    for (int i = 0; i < n; i++) b[i] = a[i] + table[11];
  }
}

void static_with_lanes(int n, float *out) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: split(i, 8) would give the threads other iterations than schedule(static) does
#pragma weave split(i, 8)
#pragma omp for simd schedule(static)
  for (int i = 0; i < n; i++) out[i] = 1;
}

void each_thread_counts(int n, int *out) {
  int done = 0;
#pragma weave split(i, 2)
  // CHECK: :[[@LINE+1]]:{{.*}} error: omp parallel for would update done from several iterations at once
#pragma omp parallel for firstprivate(done)
  for (int i = 0; i < n; i++) {
    done++;
    for (int j = 0; j < 4; j++) out[i * 4 + j] = done;
  }
}

int first_and_last(int n, const int *in) {
  int seen = 3;
#pragma weave split(i, 8)
  // CHECK: :[[@LINE+1]]:{{.*}} error: 'seen' is private to this loop's threads, and its last value
#pragma omp parallel for firstprivate(seen) lastprivate(seen)
  for (int i = 0; i < n; i++)
    if (i == 0) seen = in[i];
  return seen;
}

void clause_that_changes(int n, int *out) {
  int chunk = 0;
#pragma weave split(t, 2)
  for (int t = 0; t < 4; t++) {
    chunk = t + 1;
    // CHECK: :[[@LINE+1]]:{{.*}} error: the clause 'schedule(dynamic, chunk)' has effects, or reads what the region changes
#pragma omp parallel for schedule(dynamic, chunk)
    for (int i = 0; i < n; i++) out[t * n + i] = i;
  }
}

void waits_before(int n, int me, int *out, int *flag) {
  while (me == 1 && !__atomic_load_n(flag, __ATOMIC_ACQUIRE)) continue;
#pragma weave split(i, 8)
  // CHECK: :[[@LINE+1]]:{{.*}} error: the new loops end in a barrier, which this 'nowait' may be there to avoid
#pragma omp for nowait
  for (int i = 0; i < n; i++) out[i] = i;
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
}

void offload_inside_lanes(int n, float *out) {
#pragma omp simd
  for (int k = 0; k < 8; k++) {
    // CHECK: :[[@LINE+1]]:{{.*}} error: gpu(i) would start threads inside an 'omp simd' loop
#pragma weave gpu(i)
    for (int i = 0; i < n; i++) out[k * n + i] = k;
  }
}

static void clear(int rows, float *out) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: the clause 'if (rows > 4)' uses 'rows', which is not known before the region
#pragma omp parallel for if (rows > 4)
  for (int i = 0; i < rows; i++) out[i] = 0;
}
void clause_finds_a_namesake(int n, float *rows) {
#pragma weave split(clear.i, 4)
  { clear(n, rows); }
}
