// Each kind of construct, with a race and without. Just the marked lines are reported.
// RUN: not %loopweave check --openmp %s -- -ferror-limit=0 2> %t.log && %python %inputs/marked_races.py %s %t.log
// RUN: FileCheck %s < %t.log
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 100 };
int total, own, table[N];
double grid[N][N];
#pragma omp threadprivate(own)
void log_step(int), enter(void), leave(void);
int try_enter(void), try_leave(void);
double weight(int);

void dependences(int n, int m, double *a, double *b, double c[n][m]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[2 * i + 1] = a[i]; // race
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] = a[n - 1 - i]; // race
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] += a[0]; // race
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] = 1, a[i + 1] = 2; // race
#pragma omp parallel for
  for (int i = n - 1; i > 0; i--) a[i] = a[i - 1] + weight(i); // race
#pragma omp parallel for
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) c[i][j] = c[i - 1][j - 1]; // race
  for (int i = 1; i < n; i++)
#pragma omp parallel for
    for (int j = 1; j < m; j++) c[i][j] = c[i - 1][j - 1];
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) c[i][j] = c[i][j - 1];
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i + n] = a[i], b[2 * i] = b[2 * i + 1];
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[4 * i + j] = 0;
#pragma omp parallel for
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) grid[i][j] += 1;
#pragma omp parallel for
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++) grid[i][j] = grid[i][j - 1]; // race
}

void classics(int n, int (*d)[N], int *slots) {
  int i, j;
  for (int k = 0; k < N; k++)
#pragma omp parallel for private(j)
    for (i = 0; i < N; i++)
      for (j = 0; j < N; j++)
        if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];
  for (int k = 0; k < n; k++)
#pragma omp parallel for private(j)
    for (i = k + 1; i < n; i++)
      for (j = k + 1; j < n; j++) slots[i * n + j] -= slots[i * n + k] * slots[k * n + j];
#pragma omp parallel for private(j)
  for (i = 0; i < n; i++)
    for (j = 0; j <= n; j++) slots[i * n + j] = 0; // race
  int k;
#pragma omp parallel for
  for (i = 0; i < n; i++)
    for (k = 0; k < n; k++)                          // race
      for (j = 0; j < n; j++) slots[i * n + j] += k; // race
#pragma omp parallel for ordered(2)
  for (i = 1; i < N; i++)
    for (j = 1; j < N; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      d[i][j] = d[i - 1][j] + d[i][j - 1];
#pragma omp ordered depend(source)
    }
#pragma omp parallel
  {
#pragma omp for schedule(static, 1) nowait
    for (i = 0; i < omp_get_num_threads(); i++) slots[i] = 0;
    slots[omp_get_thread_num()]++;
  }
}

void known_sizes(void) {
  int length = 50, a[2 * N];
#pragma omp parallel for
  for (int i = 0; i < length; i++) a[i + 50] = a[i];
#pragma omp parallel for
  for (int i = 0; i < length; i++) a[i + 49] = a[i]; // race
  int threads = 1;
#pragma omp parallel for num_threads(threads)
  for (int i = 0; i < N; i++) a[i + 1] = a[i];
}

void scalars(int n, const double *a, double *b, int flag) {
  double t, x = 0;
  int i, j, k = 0;
#pragma omp parallel for
  for (i = 0; i < n; i++) {
    if (a[i] > 0)
      t = a[i]; // race
    else
      t = -a[i];
    b[i] = t;
  }
#pragma omp parallel for
  for (i = 0; i < n; i++) b[i] = x, x = a[i]; // race
#pragma omp parallel for
  for (i = 0; i < n; i++) {
    static int seen;
    seen = i; // race
  }
#pragma omp parallel for
  for (i = 0; i < n; i++)
    if (i == 0) k = 1;
#pragma omp parallel for
  for (i = 0; i < n; i++)
    if (i == n - 1) k = 1;
#pragma omp parallel for
  for (i = 0; i < n; i++)
    if (i % 2 == 0) k++; // race
#pragma omp parallel for private(j) lastprivate(t) firstprivate(k)
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) t = b[i * n + j] = k++;
#pragma omp parallel for firstprivate(k)
  for (i = 0; i < n; i++) b[k++] = 0;
#pragma omp parallel for linear(k : 2)
  for (i = 0; i < n; i++) b[k] = 0, k += 2;
#pragma omp parallel for if (n > 1000) schedule(guided, 64)
  for (i = 0; i < n; i++) x += a[i]; // race
#pragma omp parallel for
  for (i = 0; i < n; i++) own += i;
#pragma omp parallel for
  for (i = 0; i < n; i++) switch (flag) {
    case 0: total++; break;
    default: b[i] = 0;
    }
}

static void add(int *sum, int value) { *sum += value; } // race
static void add_own(int *sum, int value) { *sum += value; }
static void count(void) { total++; } // race
static void count_in_turn(void) {
#pragma omp critical
  total++;
}
static int next_id(void) {
  static int id;
  return id++; // race
}

void callees(int n, int *a) {
  int sum = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) add(&sum, a[i]);
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) add_own(&sum, a[i]), add_own(a + i, 1), count_in_turn();
#pragma omp parallel for
  for (int i = 0; i < n; i++) count();
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i] = next_id();
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int *mine = malloc(8);
    memset(mine, 0, 8), add_own(mine, i), free(mine);
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    sum += i; // race
    printf("%d\n", i);
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int status = try_enter();
    sum++;
    status = try_leave();
  }
}

void tables(int n, const int *to, double *a) {
  static const int repeats[] = {0, 3, 5, 7, 9, 11, 13, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 5};
  int steps[8] = {0, 2, 4, 6, 20, 22, 24, 26}, made[N];
  double *near = a + 1, *far = a + 14;
#pragma omp parallel for
  for (int i = 0; i < 20; i++) a[repeats[i]] += 1; // race
#pragma omp parallel for
  for (int i = 0; i < 19; i++) a[repeats[i]] += 1;
#pragma omp parallel for
  for (int i = 0; i < 8; i++) a[steps[i]] += 1, near[steps[i]] += 1;
#pragma omp parallel for
  for (int i = 0; i < 8; i++) a[steps[i]] += 1, far[steps[i]] += 1; // race
  for (int i = 0; i < N; i++) made[i] = i / 2;
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[made[i]] = i; // race
  for (int i = 0; i < n; i++) made[i] = to[i];
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[made[i]] = i;
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[to[i]] = a[to[i + 1]]; // race
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int k = to[i]; k < to[i + 1]; k++) a[k] *= 2;
  int cursor = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int slot;
#pragma omp atomic capture
    slot = cursor++;
    a[slot] = i;
  }
}

void lanes(int n, float *a, float *b) {
  float sum = 0, t;
#pragma omp simd
  // CHECK: :[[@LINE+3]]:{{.*}} error: data race: one iteration of this loop writes a[i + 1], and another reads it as a[i]
  // CHECK: note: a[i + 1] is written here at i = 0
  // CHECK: note: and a[i] is read here at i = 1
  for (int i = 0; i < n; i++) a[i + 1] = a[i] + b[i]; // race
#pragma omp simd
  for (int i = 0; i < n; i++) a[i] = a[i + 1];
#pragma omp simd
  for (int i = 1; i < n; i++) a[i] = 1, b[i] = a[i - 1];
#pragma omp simd safelen(4)
  for (int i = 4; i < n; i++) a[i] = a[i - 4];
#pragma omp simd safelen(4)
  for (int i = 3; i < n; i++) a[i] = a[i - 3]; // race
#pragma omp simd
  // CHECK: :[[@LINE+2]]:{{.*}} error: data race: the lanes of this loop share 'sum'
  // CHECK: note: the loop lacks the clause 'reduction(+ : sum)'
  for (int i = 0; i < n; i++) sum += a[i]; // race
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; i++) t = a[i], sum += t * t;
#pragma omp simd collapse(2)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) grid[i][j] *= 2;
#pragma omp simd
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++) grid[j][i] = grid[j - 1][i - 1];
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) a[i] = a[i + 1]; // race
#pragma omp parallel for private(t)
  for (int i = 0; i < N; i++)
#pragma omp simd
    for (int j = 0; j < N; j++) t = grid[i][j], grid[i][j] = t * t;
}

void barriers(int n, double *a, double *b) {
  double sum = 0, first;
#pragma omp parallel
  {
#pragma omp for nowait
    // CHECK: :[[@LINE+2]]:{{.*}} error: data race: one thread writes a[i], another reads it as a[9], and nothing orders the two
    // CHECK: note: with 'nowait', the threads go on
    for (int i = 0; i < n; i++) a[i] = i; // race
#pragma omp single
    first = a[9];
#pragma omp for schedule(static) nowait
    for (int i = 0; i < n; i++) a[i] = i;
#pragma omp for schedule(static)
    for (int i = 0; i < n; i++) b[i] = a[i];
#pragma omp for nowait
    for (int i = 0; i < n; i++) a[i] = i; // race
#pragma omp for
    for (int i = 0; i < n; i++) b[i] = a[i + 1];
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < n; i++) a[i] = i; // race
#pragma omp for schedule(dynamic)
    for (int i = 0; i < n; i++) b[i] = a[i];
#pragma omp for nowait
    for (int i = 0; i < n; i++) a[i] = i;
#pragma omp barrier
#pragma omp for
    for (int i = 0; i < n; i++) b[i] = a[i + 1];
#pragma omp master
    sum = 0; // race
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[i];
  }
#pragma omp parallel
  for (int time = 0; time < n; time++) {
#pragma omp single
    sum = 0;
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += a[i];
#pragma omp for
    for (int i = 0; i < n; i++) a[i] /= sum;
  }
#pragma omp parallel
  {
    log_step(0);
#pragma omp for
    for (int i = 0; i < n; i++) sum += a[i]; // race
  }
}

void threads(int n, double *a) {
  int count, id;
  double sum = 0;
#pragma omp parallel
  id = omp_get_thread_num(); // race
#pragma omp parallel private(id)
  {
    id = omp_get_thread_num();
    if (id == 0) count = omp_get_num_threads();
    const int share = n / omp_get_num_threads();
    for (int i = id * share; i < (id + 1) * share; i++) a[i] = 0;
#pragma omp barrier
    for (int i = id; i < n; i += count) a[i] = 1;
  }
#pragma omp parallel
  if (omp_get_thread_num() == 0)
    count = 1; // race
  else
    printf("%d\n", count);
#pragma omp parallel
  {
    double part = 0;
#pragma omp for nowait
    for (int i = 0; i < n; i++) part += a[i];
#pragma omp critical
    sum += part;
  }
#pragma omp parallel
  {
    double part = 0;
#pragma omp for
    for (int i = 0; i < n; i++) part += a[i];
    sum += part; // race
  }
#pragma omp parallel
  {
    int value;
#pragma omp single copyprivate(value)
    value = n;
    a[omp_get_thread_num()] = value;
  }
}

void exclusion(int n, int *a, omp_lock_t *lock) {
  int x = 0, y = 0, ready = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    omp_set_lock(lock);
    x++;
    omp_unset_lock(lock);
    y++; // race
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp critical(first)
    x++; // race
#pragma omp critical(second)
    x--;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    x++; // race
    a[i] = x;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    if (a[i] > x) {
#pragma omp critical
      if (a[i] > x) x = a[i];
    }
#pragma omp parallel for ordered
  for (int i = 0; i < n; i++) {
#pragma omp ordered
    x++;
  }
#pragma omp parallel for ordered
  for (int i = 0; i < n; i++) x++; // race
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    x = 1;
#pragma omp atomic write seq_cst
    ready = 1;
  } else {
    for (int seen = 0; !seen;) {
#pragma omp atomic read seq_cst
      seen = ready;
    }
    x = 2;
  }
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) omp_set_lock(lock);
#pragma omp barrier
    if (omp_get_thread_num() == 0)
      x = 1, omp_unset_lock(lock);
    else
      omp_set_lock(lock), omp_unset_lock(lock), x = 2;
  }
}

void sections(void) {
  int x = 0, y = 0;
#pragma omp parallel sections
  {
#pragma omp section
    x = 1; // race
#pragma omp section
    x = 2;
  }
#pragma omp parallel sections
  {
#pragma omp section
    x++;
#pragma omp section
    y++;
  }
#pragma omp parallel sections num_threads(1)
  {
#pragma omp section
    x = 1;
#pragma omp section
    x = 2;
  }
}

void tasks(int n, int *a) {
  int x = 0, y = 0, z = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp task
    x = 1; // race
#pragma omp task
    x = 2;
#pragma omp taskwait
#pragma omp task depend(out : x)
    x = 3;
#pragma omp task depend(in : x) depend(out : y)
    y = x;
#pragma omp task depend(in : y)
    x = y;
#pragma omp taskwait
#pragma omp task depend(out : y)
    y = 1; // race
#pragma omp task depend(out : x)
    x = y;
#pragma omp taskwait
#pragma omp taskgroup
    {
#pragma omp task
#pragma omp task
      x = 4;
    }
    x++;
#pragma omp task
#pragma omp task
    z = 4; // race
#pragma omp taskwait
    y = z;
#pragma omp task if (0)
    x = 5;
    for (int i = 0; i < n; i++)
#pragma omp task
      a[i] = i + x;
#pragma omp taskwait
#pragma omp taskloop
    for (int i = 0; i < n; i++) a[i] = a[i + 1]; // race
#pragma omp taskloop grainsize(4)
    for (int i = 0; i < n; i++) a[i]++;
    int j;
#pragma omp taskloop
    for (int i = 0; i < N; i++)
      for (j = 0; j < N; j++) grid[i][j] = 0;
  }
}

void devices(int n, double *a) {
  double t, sum = 0;
#pragma omp target parallel for map(a[0 : n])
  for (int i = 0; i < n - 1; i++) a[i] = a[i + 1]; // race
#pragma omp target teams distribute parallel for map(a[0 : n])
  for (int i = 0; i < n; i++) t = a[i], a[i] = t * t; // race
#pragma omp target teams distribute parallel for private(t) reduction(+ : sum) map(a[0 : n])
  for (int i = 0; i < n; i++) t = a[i], sum += t;
#pragma omp target map(tofrom : sum)
#pragma omp teams distribute
  for (int i = 0; i < N; i++) sum += i; // race
#pragma omp target teams distribute num_teams(1) map(tofrom : sum)
  for (int i = 0; i < N; i++) sum += i;
#pragma omp target teams distribute
  for (int i = 0; i < N; i++) {
    double row = 0;
#pragma omp parallel for
    for (int j = 0; j < N; j++) row += grid[i][j]; // race
  }
#pragma omp target teams distribute parallel for map(tofrom : sum)
  for (int i = 0; i < N; i++) {
#pragma omp critical
    sum += i; // race
  }
#pragma omp target teams distribute parallel for map(tofrom : sum)
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    sum += i;
  }
#pragma omp target teams loop collapse(2)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) grid[i][j] = i;
#pragma omp target
  for (int i = 1; i < N; i++) table[i] = table[i - 1];
}

static void shift(int n, double *to, const double *from) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) to[i] = from[i]; // race
}

static void clear(int *cell) {
#pragma omp for
  for (int i = 0; i < N; i++) *cell = i; // race
}

int stride = 2;

int main(int argc, char **argv) {
  int length = 1000, cell;
  if (argc > 1) length = atoi(argv[1]);
  double *a = malloc(sizeof(double) * length), b[length][length];
  if (!a) return 1;
  for (int i = 0; i < length; i++) a[i] = i;
  shift(length - 1, a + 1, a);
#pragma omp parallel
  clear(&cell);
#pragma omp parallel for
  for (int i = 0; i < 10; i++) a[i * stride] = a[i * stride + 1];
#pragma omp parallel for
  for (int i = 0; i < length - 1; i++)
    for (int j = 0; j < length; j++) b[i][j] += b[i + 1][j]; // race
  stride = 0;
  scanf("%d", &stride);
#pragma omp parallel for
  for (int i = 0; i < 10; i++) a[i * stride] = 0;
}
