// What the author's own threads do not vouch for.
// RUN: not %loopweave check %s -- -fopenmp -ferror-limit=0 -fno-caret-diagnostics 2>&1 | FileCheck %s --implicit-check-not=error:
int omp_get_thread_num(void);
int omp_get_num_threads(void);
void exit(int) __attribute__((noreturn));
void unknown(float *);

void certain_race(int n, float *a) {
#pragma weave split(i, 4)
  // CHECK: :[[@LINE+1]]:{{.*}} error: omp parallel for could read a[i - 1] before it is written
#pragma omp parallel for
  for (int i = 1; i < n; i++) a[i] = a[i - 1];
}

void only_if_it_may(int n, int safe, const int *to, float *restrict a) {
#pragma weave split(i, 4)
  // CHECK: :[[@LINE+1]]:{{.*}} error: omp parallel for might change the order of the writes
#pragma omp parallel for if (safe)
  for (int i = 0; i < n; i++) a[to[i]] = i;
}

void within_an_iteration(int h, int w, const int *to, float *restrict a) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: vectorize(x) might change the order of the writes
#pragma weave vectorize(x)
#pragma omp parallel for
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) a[to[y * w + x]] = x;
}

void across_steps(int n, const int *to, float *restrict a) {
#pragma weave reorder(i, t)
  for (int t = 0; t < 4; t++)
    // CHECK: :[[@LINE+1]]:{{.*}} error: omp parallel for might change the order of the writes
#pragma omp parallel for
    for (int i = 0; i < n; i++) a[to[t * n + i]] = i;
}

void iterations_interleave(int h, int w, float *restrict image, float *restrict lines) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} around the call to 'omp_get_thread_num'
#pragma weave split(y, 2) parallel(yo) reorder(x, yi)
#pragma omp parallel for
  for (int y = 0; y < h; y++) {
    float *line = lines + omp_get_thread_num() * w;
    for (int x = 0; x < w; x++) line[x] = image[y * w + w - 1 - x];
    for (int x = 0; x < w; x++) image[y * w + x] += line[x];
  }
}

void iterations_on_lanes(int n, const int *bin, float *restrict mine) {
#pragma weave vectorize(i)
  // CHECK: :[[@LINE+1]]:{{.*}} error: omp for might change the order of the reduction into mine
#pragma omp for
  for (int i = 0; i < n; i++) mine[bin[i]] += 0.5f;
}

void static_schedule(int n, int *restrict owner) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: split(i, 4) would give the threads other iterations than schedule(static) does
#pragma weave split(i, 4)
#pragma omp parallel for schedule(static)
  for (int i = 0; i < n; i++) owner[i] = omp_get_thread_num();
}

void private_array_of_unknown_call(int n, float *restrict out) {
  float work[4];
#pragma weave split(i, 4)
  // CHECK: :[[@LINE+1]]:{{.*}} error: omp parallel for might {{.*}} work
#pragma omp parallel for private(work)
  for (int i = 0; i < n; i++) {
    unknown(work);
    out[i] = work[0];
  }
}

void cache_of_scattered(int n, const unsigned char *to, float a[restrict 256]) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: cache(a, io) would copy elements of a
#pragma weave split(i, 4) cache(a, io)
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[to[i]] = i;
}

void check_protects_division(int n, const int *restrict size, int *restrict mid, int *restrict out) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: fuse comes to nothing
#pragma weave fuse
  {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      if (size[i] == 0) exit(1);
      mid[i] = 7;
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++) out[i] = mid[i] / size[n - 1 - i];
  }
}

void every_thread_stores(int n, float *out, int *count) {
#pragma weave split(i, 4)
#pragma omp parallel
  {
    // CHECK: :[[@LINE+1]]:{{.*}} error: each thread of the 'omp parallel' block runs this store to 'count'
    count[0]++;
#pragma omp for
    for (int i = 0; i < n; i++) out[i] = 0;
  }
}

void every_thread_asks(int n, float *out) {
#pragma weave split(i, 4)
#pragma omp parallel
  {
    // CHECK: :[[@LINE+1]]:{{.*}} error: each thread of the 'omp parallel' block runs the call to 'omp_get_thread_num'
    const int me = omp_get_thread_num();
#pragma omp for
    for (int i = 0; i < n; i++) out[i] = me;
  }
}

void single_asks(int n, float *out, int *size) {
#pragma weave split(i, 4)
#pragma omp parallel
  {
#pragma omp single
    // CHECK: :[[@LINE+1]]:{{.*}} error: this call may ask about its team
    *size = omp_get_num_threads();
#pragma omp for
    for (int i = 0; i < n; i++) out[i] = 0;
  }
}

void threads_differ(int n, int *a, int *out) {
#pragma weave split(i, 4)
#pragma omp parallel
  {
    int mine = -1;
#pragma omp for
    for (int i = 0; i < n; i++) a[i] = mine = i;
#pragma omp for
    // CHECK: :[[@LINE+1]]:{{.*}} error: each thread has a 'mine' of its own
    for (int i = 0; i < n; i++) out[i] = mine;
  }
}

void caller_may_wait(int n, float *out) {
#pragma weave split(i, 4)
  // CHECK: :[[@LINE+1]]:{{.*}} error: the new loops end in a barrier, which this 'nowait' may be there to avoid
#pragma omp for nowait
  for (int i = 0; i < n; i++) out[i] = 0;
}

void callee_may_wait(int n, float *out) {
#pragma omp parallel
  {
    unknown(out);
#pragma weave split(i, 4)
    // CHECK: :[[@LINE+1]]:{{.*}} error: the new loops end in a barrier
#pragma omp for nowait
    for (int i = 0; i < n; i++) out[i] = 0;
  }
}

void offers_disjoint(int n, const int *member, const int *link, const float *weight, float *out) {
  // CHECK: :[[@LINE+2]]:{{.*}} error: parallel(i) needs {{.*}} not to overlap
  // CHECK: :[[@LINE+1]]:{{.*}} note: disjoint(weight, out) promises that they do not
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) out[i] = weight[member[link[member[i]]]];
}

void sums_for_each_thread(int n, const float *restrict a, float *restrict part) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: split(i, 4) would give the threads other iterations, and so change the rounding
#pragma weave split(i, 4)
#pragma omp parallel for
  for (int i = 0; i < n; i++) part[omp_get_thread_num()] += a[i];
}

void line_of_each_thread(int h, int w, const float *restrict in, float *restrict mine, float *restrict out) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}}mine
#pragma weave split(y, 4) parallel(yo)
#pragma omp for
  for (int y = 0; y < h; y++) {
    for (int x = 0; x < w; x++) mine[x] = in[y * w + x];
    for (int x = 0; x < w; x++) out[y * w + x] = mine[w - 1 - x];
  }
}
