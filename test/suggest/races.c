// Races that are certain, each with two iterations. The fix-its end those that lack a clause.
// RUN: not %loopweave check --openmp %s -- -fno-caret-diagnostics -ferror-limit=0 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not %loopweave check --openmp --format=sarif %s -o %t.sarif -- -ferror-limit=0
// RUN: %python %inputs/apply_fixes.py %t.sarif %s %t.c && FileCheck %s --check-prefix=FIXED < %t.c
// RUN: not %loopweave check --openmp %t.c 2>&1 | grep ' 6 certain to conflict'
float value(int);
int total;

void recurrence(int n, float *a) {
#pragma omp parallel for
  // CHECK: :[[@LINE+3]]:{{.*}} error: data race: one iteration of this loop writes a[i], and another reads it as a[i - 1]
  // CHECK-NEXT: note: a[1] is written here at i = 1
  // CHECK-NEXT: note: and a[1] is read here at i = 2
  for (int i = 1; i < n; i++) a[i] = a[i - 1] + 1;
}

void nobody_reads_it(void) {
  int a[100], unused;
#pragma omp parallel for
  // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} a[i + 1]
  for (int i = 0; i < 99; i++) a[i] = a[i + 1];
// FIXED: {{^}}#pragma omp parallel for private(unused) // Kept.
#pragma omp parallel for // Kept.
  // CHECK: :[[@LINE+3]]:{{.*}} error: data race: the threads of this loop share 'unused'
  // CHECK-NEXT: note: unused is written here at i = 10
  // CHECK-NEXT: note: and written here at i = 8
  for (int i = 10; i > 0; i -= 2) unused = i;
}

float scalars(int n, int m, const float *a, float *b) {
  float sum = 0, most = 0, t, last = 0;
  int i, j;
// FIXED: {{^}}#pragma omp parallel for schedule(dynamic, 8)
// FIXED-DAG: {{ }}private(t)
// FIXED-DAG: reduction(+ : sum)
// FIXED-DAG: reduction(max : most)
// FIXED-DAG: lastprivate(last)
#pragma omp parallel for schedule(dynamic, 8)
  for (i = 0; i < n; i++) {
    // CHECK: :[[@LINE+2]]:{{.*}} error: data race: {{.*}} 't'
    // CHECK: note: and written here at i = 8
    t = value(i);
    // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} 'sum'
    sum += t;
    // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} 'most'
    if (a[i] > most) most = a[i];
    // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} 'last'
    last = a[i];
  }
// FIXED: {{^}}#pragma omp parallel for private(j){{$}}
#pragma omp parallel for
  for (i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} 'j'
    for (j = 0; j < m; j++) b[i * m + j] = 0;
  for (j = 0; j < m; j++) b[j] = 1;
  return sum + most + last;
}

void shared_line(int h, const float *in, float *out) {
  float line[8];
// FIXED: {{^}}#pragma omp parallel for private(line){{$}}
#pragma omp parallel for
  for (int y = 0; y < h; y++) {
    // CHECK: :[[@LINE+3]]:{{.*}} error: data race: {{.*}} line[x]
    // CHECK-NEXT: note: line[0] is written here at y = 0, x = 0
    // CHECK-NEXT: note: and line[0] is written here at y = 1, x = 0
    for (int x = 0; x < 8; x++) line[x] = in[y * 8 + x];
    for (int x = 0; x < 8; x++) out[y * 8 + x] = line[7 - x];
  }
}

void columns(int h, int w, const float *in, float *sums) {
#pragma omp parallel
  {
#pragma omp for
    for (int y = 0; y < h; y++)
      // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} sums[x]
      for (int x = 0; x < w; x++) sums[x] += in[y * w + x];
  }
}

void collapsed(int n, float a[n][n]) {
#pragma omp parallel for collapse(2)
  for (int y = 0; y < n; y++)
    // CHECK: :[[@LINE+1]]:{{.*}} error: data race:
    for (int x = 1; x < n; x++) a[y][x] = a[y][x - 1];
}

void running_index(int n, float *a) {
  int k = 0;
#pragma omp parallel for
  // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} 'k'
  for (int i = 0; i < n; i++) a[k++] = 0;
}

void through_pointer(int n, const int *a, int *sum) {
#pragma omp parallel for
  // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}}sum
  for (int i = 0; i < n; i++) *sum += a[i];
}

void orphan(int n) {
// FIXED: {{^}}#pragma omp for reduction(+ : total){{$}}
#pragma omp for
  // CHECK: :[[@LINE+1]]:{{.*}} error: data race: {{.*}} 'total'
  for (int i = 0; i < n; i++) total++;
}
// CHECK: 11 OpenMP loops: 11 certain to conflict, 0 undecided
