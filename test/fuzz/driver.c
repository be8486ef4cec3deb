// driver KERNEL SEED: calls one kernel both ways at many sizes, and exits with 1 at the first difference.
// Each call is announced on standard error, so that what the kernel prints there can be traced to it.
#include "kernels.h"

#include <stdio.h>
#include <string.h>

enum { Calls = 20, OverlappingCalls = 4, MostArrays = 64, Results = 16 };

static unsigned long long state;

static int below(int limit) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (int)((state >> 33) % (unsigned)limit);
}

static int randomSize(int call) {
  if (call % 4 == 0) return below(7) - 3;
  return call % 4 == 1 ? 1 + below(6) : 2 + below(18);
}

static void fill(char *memory, struct Array array) {
  for (size_t i = 0; i < array.count; i++) {
    const double real = below(2001) / 997.0 - 1;
    if (array.type == FloatType) ((float *)memory)[i] = (float)real;
    if (array.type == DoubleType) ((double *)memory)[i] = real;
    for (size_t byte = 0; array.type > DoubleType && byte < array.elementBytes; byte++)
      memory[i * array.elementBytes + byte] = (char)below(256);
  }
}

// Returns whether the two versions agree.
static int compare(int kernel, int call) {
  const int n = randomSize(call), m = randomSize(call + below(2)), p = randomSize(call + below(2));
  struct Array arrays[MostArrays];
  const int count = original[kernel].arrays(n, m, p, arrays);

  // The array `guest` may lie `offset` elements into the array `host`.
  int host = -1, guest = -1;
  size_t offset = 0;
  if (count > 1 && original[kernel].mayOverlap && call >= Calls - OverlappingCalls) {
    const int other = below(count - 1), output = count - 1, swap = below(2);
    if (arrays[other].type == arrays[output].type) {
      host = swap ? other : output;
      guest = swap ? output : other;
      offset = below(2) ? 0 : (size_t)below((int)arrays[host].count + 2);
      if (arrays[host].count < offset + arrays[guest].count) arrays[host].count = offset + arrays[guest].count;
    }
  }
  fprintf(stderr, "call n=%d m=%d p=%d", n, m, p);
  if (guest >= 0) fprintf(stderr, ", array %d is %zu elements into array %d", guest, offset, host);
  fputc('\n', stderr);

  char *memory[2][MostArrays];
  double results[2][Results] = {{0}};
  const unsigned long long start = state;
  for (int version = 0; version < 2; version++) {
    void *arguments[MostArrays];
    state = start;
    for (int i = 0; i < count; i++) {
      arguments[i] = memory[version][i] = malloc(arrays[i].count * arrays[i].elementBytes);
      fill(memory[version][i], arrays[i]);
    }
    if (guest >= 0) arguments[guest] = memory[version][host] + offset * arrays[host].elementBytes;
    (version == 0 ? original : rewritten)[kernel].run(n, m, p, results[version], arguments);
  }

  int agree = 1;
  for (int i = 0; i < Results; i++) agree &= memcmp(&results[0][i], &results[1][i], sizeof(double)) == 0;
  if (!agree) fprintf(stderr, "error: a scalar differs\n");
  for (int i = 0; i < count; i++) {
    if (arrays[i].compared && memcmp(memory[0][i], memory[1][i], arrays[i].count * arrays[i].elementBytes) != 0) {
      fprintf(stderr, "error: array %d differs\n", i);
      agree = 0;
    }
    free(memory[0][i]);
    free(memory[1][i]);
  }
  return agree;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  state = strtoull(argv[2], NULL, 10);
  for (int call = 0; call < Calls; call++)
    if (!compare(atoi(argv[1]), call)) return 1;
  return 0;
}
