// Running sums of integers: in a scalar or along an array, before or after their term, under a condition, and in place.
// occurs: 6+ loopweave_shuffle\(zero, terms
// optimized
#include "case.h"
#include <limits.h>

// begin
void inclusive(int n, const int *in, int *out) {
  int sum = 0;
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    sum += in[i];
    out[i] = sum;
  }
}

long offsets(int n, int *count) {
  long total = 0;
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    const int own = count[i];
    count[i] = (int)total;
    total = total + own;
  }
  return total;
}

void ranks(int n, const int *in, int *out) {
  int kept = 0;
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    out[i] = kept;
    if (in[i] % 3 == 1) kept++;
  }
}

void along(int n, const int *in, int *out) {
#pragma weave vectorize(i)
  for (int i = 1; i < n; i++) out[i] = out[i - 1] + in[i];
}

void backwards(int n, unsigned char *a) {
#pragma weave vectorize(i)
  for (int i = n - 2; i >= 0; i--) a[i] += a[i + 1];
}

void integral(int h, int w, const unsigned char *in, unsigned *table) {
#pragma weave vectorize(x)
  for (int y = 1; y < h; y++) {
    unsigned row = 0;
    for (int x = 0; x < w; x++) {
      row += in[y * w + x];
      table[y * w + x] = table[(y - 1) * w + x] + row;
    }
  }
}
// end

int main(void) {
  static int a[300], b[300];
  for (int n = 0; n <= 100; n += 25) {
    fill_int(a, 300, 1000);
    inclusive(n, a, b), inclusive(n, a, a), show(b, sizeof b);
    printf("%ld\n", offsets(n, b));
    ranks(n, a, b + 100), ranks(n, a + 100, a + 100), along(n, a, b + 200), along(n, a + 200, a + 200);
    show(a, sizeof a), show(b, sizeof b);
    backwards(3 * n, (unsigned char *)a);
    integral(3, n, (const unsigned char *)a, (unsigned *)b);
    show(a, sizeof a), show(b, sizeof b);
  }
  // Some of the terms overflow among themselves, although the running sum does not.
  int large[8] = {INT_MIN, INT_MAX, INT_MAX, -1, INT_MIN, INT_MIN + 4, INT_MAX, INT_MAX};
  inclusive(8, large, b), show(b, sizeof b);
}
