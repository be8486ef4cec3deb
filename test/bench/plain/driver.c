// driver LIBRARY KERNEL RANK SIZE...: prints, for each size, the kernel's best nanoseconds and a sum of its results.
// The three arrays have RANK dimensions of that size, and a heavy diagonal if they are matrices.
#include "harness.h"

#include <dlfcn.h>

typedef void Kernel(int n, REAL *a, REAL *b, REAL *c);

static void refill(REAL *values, size_t count, int n, int rank) {
  for (size_t i = 0; i < 3 * count; i++) values[i] = (REAL)random_float((uint32_t)i);
  if (rank == 2)
    for (int i = 0; i < n; i++) values[i * n + i] += (REAL)(2 * n);
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void measure(Kernel *kernel, int n, int rank) {
  const size_t count = ((rank == 2 ? (size_t)n * n : 4 * (size_t)n) + 79) / 16 * 16;
  const int calls = rank == 2 ? 1 : 1 + 20000 / n;
  REAL *values = allocate(3 * count * sizeof *values);
  double best = 1e18, sum = 0;
  const double started = nanoseconds();
  for (int round = 0; round < 3 || nanoseconds() - started < 2e6; round++) {
    refill(values, count, n, rank);
    const double before = nanoseconds();
    for (int call = 0; call < calls; call++) kernel(n, values, values + count, values + 2 * count);
    const double each = (nanoseconds() - before) / calls;
    if (each < best) best = each;
  }
  for (size_t i = 0; i < 3 * count; i++) sum += (double)values[i] * random_float((uint32_t)~i);
  printf("%.2f %.17g\n", best, sum);
  free(values);
}

int main(int argc, char **argv) {
  if (argc < 5) harness_fail("usage: driver LIBRARY KERNEL RANK SIZE...", "");
  void *library = dlopen(argv[1], RTLD_NOW);
  Kernel *kernel = library ? (Kernel *)dlsym(library, argv[2]) : NULL;
  if (!kernel) harness_fail("cannot load the kernel: ", dlerror());
  for (int each = 4; each < argc; each++)
    measure(kernel, size_argument(argc, argv, each, 0), size_argument(argc, argv, 3, 0));
}
