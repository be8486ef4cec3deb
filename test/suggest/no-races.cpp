// None of these loops has a race that is certain, though most look as if they had.
// RUN: %loopweave check --openmp %s 2>&1 | FileCheck %s --implicit-check-not=error:
// CHECK: 25 OpenMP loops: 0 certain to conflict, {{[0-9]+}} undecided
#include <omp.h>
void enter(), leave();
int counter, table[64];
thread_local int mine;
int own;
#pragma omp threadprivate(own)

void clauses(int n, float *a, float *sums) {
  float t = 0, sum = 0, line[4];
  int k = 0;
#pragma omp parallel for private(t, line) reduction(+ : sum, sums[0 : 2]) linear(k)
  for (int i = 0; i < n; i++) t = line[0] = a[k++], sum += t + line[0], sums[1] += t;
#pragma omp parallel private(t, line)
  {
    float local = 0, row[2];
#pragma omp for
    for (int i = 0; i < n; i++) t = line[1] = row[0] = a[i], local += t + line[1] + row[0];
    const int me = omp_get_thread_num();
#pragma omp for
    for (int i = 0; i < n; i++) sums[me] += local;
    float *part = sums + me;
#pragma omp for
    for (int i = 0; i < n; i++) part[0] += a[i];
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) mine += i, own += i;
#pragma omp parallel for
  for (int i = 0; i < n; i++) sums[omp_get_thread_num()] += a[i];
}

struct Guard {
  Guard() { enter(); }
  ~Guard() { leave(); }
};

void locks(int n, omp_lock_t *lock) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    counter++;
#pragma omp critical
    table[0]++;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#ifdef _OPENMP
    omp_set_lock(lock);
#endif
    counter++, table[0]++;
#ifdef _OPENMP
    omp_unset_lock(lock);
#endif
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) enter(), counter++, leave();
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    const Guard guard;
    counter++;
  }
#pragma omp parallel for ordered(1)
  for (int i = 1; i < 64; i++) {
#pragma omp ordered depend(sink : i - 1)
    table[i] += table[i - 1];
#pragma omp ordered depend(source)
  }
}

void one_thread(int n, bool safe) {
#pragma omp parallel for if (safe)
  for (int i = 0; i < n; i++) counter++;
#pragma omp parallel for num_threads(1)
  for (int i = 0; i < n; i++) counter++;
#pragma omp parallel for
  for (int i = 0; i < 1; i++) counter++;
#pragma omp parallel for schedule(static, 2)
  for (int i = 0; i < 64; i++) table[i / 2] += i;
}

void one_iteration(int n, const int *key, int wanted) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    if (key[i] == wanted) counter = i;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    if (i != wanted) continue;
    counter = i;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = i; j < 1; j++) counter++;
}

void subscripts(int n, int k, float limit, const int *to, float *a) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] = a[i + k];
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[to[i]] += 1;
#pragma omp parallel for
  for (int i = 1; i < n; i += 2) a[i] = a[i - 1] + a[i + 1];
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i * k] = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    if (limit > 0) a[i] = 0;
    if (limit < 0) a[i + 1] = 1;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * n + j] += a[i * n + k] * a[k * n + j];
}

// Each thread of the caller's team may pass a sum of its own.
void orphan(int n, const float *a, float *sum) {
#pragma omp for
  for (int i = 0; i < n; i++) *sum += a[i];
}
