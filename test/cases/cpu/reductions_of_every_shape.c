// Reductions that need several partial results, one for a whole team, or an unusual spelling to be seen.
// occurs: 3+ reduction\(\+ : sums_part
// occurs: 1+ reduction\(\+ : total
// occurs: 1 collapse\(2\)
// occurs: 1+ (reduction\(\+ : sum_part\w*\) ?){4}
// occurs: 1+ reduction\(min : low
#include "case.h"

#include <math.h>
#include <stdint.h>

// begin
void channel_sums(int n, const int *rgb, int *out) {
  int sums[3] = {0};
#pragma weave parallel(i) vectorize(i)
  for (int i = 0; i < n; i++) {
    sums[0] += rgb[3 * i];
    sums[1] += rgb[3 * i + 1];
    sums[2] += rgb[3 * i + 2];
  }
  for (int c = 0; c < 3; c++) out[c] = sums[c];
}

float dot(int n, const int *a, const int *b) {
  float total = 0;
#pragma weave reassociate(total) parallel(i)
  for (int i = 0; i < n; i++) total = fmaf((float)a[i], (float)b[i], total);
  return total;
}

void histogram(int h, int w, const int *image, unsigned *out) {
  unsigned bins[16] = {0};
#pragma weave tile(y, x, 4, 8) parallel(yo, xo)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) bins[image[y * w + x] & 15]++;
  for (int b = 0; b < 16; b++) out[b] = bins[b];
}

void matvec(int m, int n, const int *a, const int *x, int *y) {
#pragma weave unroll(i, 4) vectorize(j)
  for (int i = 0; i < m; i++) {
    int sum = 0;
    for (int j = 0; j < n; j++) sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

int range(int n, const uint8_t *pixels) {
  uint8_t low = 255, high = 0;
#pragma weave parallel(i) vectorize(i)
  for (int i = 0; i < n; i++) {
    low = pixels[i] < low ? pixels[i] : low;
    if (pixels[i] > high) high = pixels[i];
  }
  return high - low;
}
// end

int main(void) {
  {
    int rgb[3 * 50], out[3];
    fill_int(rgb, 3 * 50, 256);
    channel_sums(50, rgb, out), show(out, sizeof out);
  }
  {
    int a[50], b[50];
    fill_int(a, 50, 10), fill_int(b, 50, 10);
    printf("%a\n", dot(50, a, b));
  }
  {
    int image[9 * 21];
    unsigned out[16];
    fill_int(image, 9 * 21, 100);
    histogram(9, 21, image, out), show(out, sizeof out);
  }
  {
    int a[10 * 21], x[21], y[10];
    fill_int(a, 10 * 21, 100), fill_int(x, 21, 100);
    matvec(10, 21, a, x, y), show(y, sizeof y);
  }
  {
    uint8_t pixels[50];
    for (int i = 0; i < 50; i++) pixels[i] = (uint8_t)next_random();
    printf("%d %d\n", range(50, pixels), range(0, pixels));
  }
}
