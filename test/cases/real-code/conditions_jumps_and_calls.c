// Conditions on data around loops, jumps ahead, calls that return a value and tests that wrap round let stages fuse.
// trace: (PC)+
#include "case.h"
#include <limits.h>
#include <stdlib.h>

// Nothing that stands under the condition may be worked out where it fails.
void masked_rows(int h, int w, int *mask, const float *bias, float *mid, float *out) {
  for (int y = 0; y < h; y++) mask[y] = bias && y < 2;
  #pragma weave fuse(first, second)
  for (int y = 0; y < h; y++) {
    if (mask[y] += 4, !(mask[y] & 1)) continue;
    const float *row = bias + y * w + 1;
    const int large = INT_MAX - 1 + y, share = 6 / (mask[y] - 4);
    #pragma weave stage(first)
    for (int x = 0; x < w; x++) mid[y * w + x] = probe('P', row[x] * share + large % 5);
    #pragma weave stage(second)
    for (int x = 0; x < w; x++) out[y * w + x] = probe('C', mid[y * w + x] + 1);
  }
}

void search(int n, const int *key, float *mid, float *out) {
  #pragma weave fuse unroll(i, 2)
  {
    for (int i = 0; i < n; i++) {
      int k;
      for (k = 0; k < 3; k++)
        if (key[i + k] == 0) goto found;
      k = -1;
    found:
      mid[i] = probe('P', k);
    }
    for (int i = 0; i < n; i++) out[i] = probe('C', mid[i] + 1);
  }
}

static int scale(int n, const float *from, float *to) {
  if (!from || n < 1) return -1;
  for (int i = 0; i < n; i++) to[i] = probe('P', from[i] * __func__[i % 5]);
  return 0;
}

static float total(int n, const float *values) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += probe('C', values[i]);
  return sum;
}

void mean(int n, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    (void)scale(n, in, mid);
    out[0] = total(n, mid) / (n + 1);
  }
}

void wrapping_tests(unsigned n, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (size_t i = (size_t)n - 1; i != (size_t)-1; i--) mid[i] = probe('P', in[i] * 3);
    for (unsigned i = n - 1; i < n; i--) out[i] = probe('C', mid[i] + (i - 1 < n ? in[i - 1] : 0));
  }
}

static float *checked(float *values, int n, int i) {
  if (i < 0 || i >= n) abort();
  return &values[i];
}

static float square(float value) { return value * value; }

void checks_that_cannot_fail(int n, float *mid, float *out) {
  float (*const shape)(float) = square;
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) *checked(mid, n, i) = probe('P', shape(mid[i]));
    for (int i = 0; i < n; i++) *checked(out, n, i) = probe('C', mid[i]);
  }
}

static int offset(const int *place, const int *strides) {
  int sum = 0;
  for (int axis = 0; axis < 2; axis++) sum += place[axis] * strides[axis];
  return sum;
}

void list_of_strides(int h, int w, float *mid, float *out) {
  const int strides[] = {w, 1};
  #pragma weave fuse
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) mid[offset((int[]){y, x}, strides)] = probe('P', y - x);
    for (int i = 0; i < h * w; i++) out[i] = probe('C', mid[i] + i / w + i % w);
  }
}

int main(void) {
  static const int sizes[][2] = {{0, 3}, {3, 0}, {1, 1}, {5, 7}};
  for (int s = 0; s < 4; s++) {
    const int h = sizes[s][0], w = sizes[s][1];
    float in[40], mid[40], out[40];
    int key[40];
    fill(in, 40), fill(mid, 40), fill(out, 40), fill_int(key, 40, 4);
    search(h * w, key, mid, out), show(out, sizeof out);
    masked_rows(h, w, key, in, mid, out), show(out, sizeof out);
    masked_rows(h, w, key, NULL, mid, out), show(key, sizeof key);
    mean(h * w, in, mid, out), show(out, sizeof out);
    wrapping_tests(h * w, in, mid, out), show(out, sizeof out);
    list_of_strides(h, w, mid, out), show(out, sizeof out);
    checks_that_cannot_fail(h * w, mid, out), show(out, sizeof out);
  }
}
