// Each thread of the team has its own pointer, and only one of them overlaps the output. All must take one branch.
// fallback
// occurs: 1 copyprivate
#include "case.h"
#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_thread_num(void) { return 0; }
#endif

// begin
void shift(int n, const int *zeros, int *out) {
#pragma weave split(i, 16) reverse(ii)
#pragma omp for
  for (int i = 0; i < n; i++) out[2 * i] = zeros[2 * i + 1] + i;
}
// end

static int zeros[400], out[402];

int main(void) {
#pragma omp parallel
  shift(200, omp_get_thread_num() == 1 ? out + 2 : zeros, out);
  show(out, sizeof out);
}
