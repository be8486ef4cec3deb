// Each array ends at a page that cannot be touched, where the loops' bounds would allow more of it.
// occurs: 10 omp\s+target\s+teams
#define _DEFAULT_SOURCE
#include "case.h"
#include <math.h>
#include <sys/mman.h>

#define EITHER(condition, yes, no) ((condition) ? (yes) : (no))

// begin
void store(int n, const int *mask, const float *in, float *restrict out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    if (!mask[i]) continue;
    out[i] = in[i] * 2;
  }
}

void choose(int n, const int *mask, const float *in, float *restrict out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = mask[i] && in[i] > 0 ? sqrtf(in[i]) : out[i] + 1;
}

void by_macro(int n, const int *mask, const float *in, float *restrict out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] += EITHER(mask[i], in[i], 2);
}

void look_up(int n, const int *index, const float *table, float *restrict out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = table[index[i] & 1023];
}

void tally(int n, const int *index, int *restrict counts) {
#pragma weave gpu
  for (int i = 0; i < n; i++) counts[(unsigned char)index[i]]++;
}

void sum_rows(int n, const int *length, const float *rows, float *restrict out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < 8; j++) {
      if (j >= length[i]) break;
      sum += rows[i * 8 + j];
    }
    out[i] = sum;
  }
}

void relax(int steps, int n, const int *mask, const float *source, float *restrict now, float *restrict next) {
#pragma weave gpu
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      float mean = (now[i - 1] + now[i + 1]) / 2;
      if (mask[i]) mean += source[i];
      next[i] = mean;
    }
    for (int i = 1; i < n - 1; i++) now[i] = next[i];
  }
}

float least(int n, const int *mask, const float *in) {
  float best = 9;
#pragma weave gpu reassociate(best)
  for (int i = 0; i < n; i++)
    if (mask[i]) {
      if (in[i] < best) best = in[i];
    }
  return best;
}

void keep_positive(int n, const float *in, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++)
    if (in[i] > 0) out[i] = in[i] + 1;
}
// end

static void *before_wall(size_t bytes) {
  enum { Half = 1 << 16 };
  char *memory = mmap(0, 2 * Half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + Half, Half, PROT_NONE);
  return memory + Half - bytes;
}

enum { N = 500, Few = 24 };
static int mask[N], none[N], small[N], length[N];
static float out[N], spare[N];

int main(void) {
  float *few = before_wall(Few * sizeof *few), *stored = before_wall(Few * sizeof *few);
  int *counts = before_wall(Few * sizeof *counts);
  fill(few, Few), fill(out, N), fill_int(mask, Few, 2), fill_int(small, N, Few), fill_int(length, Few / 8, 9);
  store(N, mask, few, stored), store(N, none, 0, 0), show(stored, Few * sizeof *stored);
  choose(N, mask, few, out), choose(N, none, 0, out), show(out, sizeof out);
  by_macro(N, mask, few, out), show(out, sizeof out);
  relax(3, N, mask, few, out, spare), show(out, sizeof out);
  keep_positive(N, out, out), show(out, sizeof out);
  look_up(N, small, few, out), show(out, sizeof out);
  tally(N, small, counts), show(counts, Few * sizeof *counts);
  sum_rows(N, length, few, out), show(out, sizeof out);
  printf("%a\n", least(N, mask, few));
}
