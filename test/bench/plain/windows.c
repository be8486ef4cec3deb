// Windows over an image of n by n, with its edges handled in the ways that people write by hand.
#include <math.h>

#define INSIDE(y, x) ((y) >= 0 && (y) < n && (x) >= 0 && (x) < n)

int radius = 2, offset = 1;

static float padded(const float *image, int n, int y, int x) { return INSIDE(y, x) ? image[y * n + x] : 0; }

void skipping(int n, float *in, float *out, float *taps) {
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          if (!INSIDE(y + dy, x + dx)) continue;
          sum += in[(y + dy) * n + x + dx] * taps[(dy + 1) * 3 + dx + 1];
        }
      out[y * n + x] = sum;
    }
}

void counting(int n, float *in, float *out, float *taps) {
  (void)taps;
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      int count = 0;
      for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
          if (INSIDE(y + dy, x + dx)) sum += in[(y + dy) * n + x + dx], count++;
      out[y * n + x] = sum / (float)count;
    }
}

void any_radius(int n, float *in, float *out, float *taps) {
  const int r = radius;
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int dy = -r; dy <= r; dy++)
        for (int dx = -r; dx <= r; dx++)
          if (INSIDE(y + dy, x + dx)) sum += in[(y + dy) * n + x + dx] * taps[(dy + r) * (2 * r + 1) + dx + r];
      out[y * n + x] = sum;
    }
}

void helper(int n, float *in, float *out, float *taps) {
  (void)taps;
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      out[y * n + x] = padded(in, n, y - 1, x) + padded(in, n, y + 1, x) + padded(in, n, y, x - 1) +
                       padded(in, n, y, x + 1) - 4 * in[y * n + x];
    }
}

void gradient(int n, float *in, float *out, float *taps) {
  (void)taps;
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      const float across = (x < n - 1 ? in[y * n + x + 1] : 0) - (x > 0 ? in[y * n + x - 1] : 0);
      const float down = (y < n - 1 ? in[(y + 1) * n + x] : 0) - (y > 0 ? in[(y - 1) * n + x] : 0);
      out[y * n + x] = sqrtf(across * across + down * down);
    }
}

void neighbours(int n, float *in, float *out, float *taps) {
  (void)taps;
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int j = y - 1; j <= y + 1; j++)
        for (int i = x - 1; i <= x + 1; i++)
          if ((i != x || j != y) && INSIDE(j, i)) sum += in[j * n + i];
      out[y * n + x] = sum;
    }
}

void frame(int n, float *in, float *out, float *taps) {
  (void)taps;
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        out[y * n + x] = 0;
      else
        out[y * n + x] = in[y * n + x - 1] + in[y * n + x + 1] + in[(y - 1) * n + x] + in[(y + 1) * n + x];
    }
}

void erosion(int n, float *in, float *out, float *taps) {
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float least = 1e9f;
      for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
          if (!INSIDE(y + dy, x + dx)) continue;
          if (taps[(dy + 2) * 5 + dx + 2] > 0.3f && in[(y + dy) * n + x + dx] < least)
            least = in[(y + dy) * n + x + dx];
        }
      out[y * n + x] = least;
    }
}

void shifted(int n, float *in, float *out, float *taps) {
  (void)taps;
  const int by = offset;
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      out[y * n + x] = INSIDE(y - by, x + by) ? in[(y - by) * n + x + by] : 0;
    }
}

void flat(int n, float *in, float *out, float *taps) {
  (void)taps;
#pragma weave auto
  for (int i = 0; i < n * n; i++) {
    const int y = i / n, x = i % n;
    float sum = in[i];
    if (x > 0) sum += in[i - 1];
    if (x < n - 1) sum += in[i + 1];
    if (y > 0) sum += in[i - n];
    if (y < n - 1) sum += in[i + n];
    out[i] = sum;
  }
}

void causal(int n, float *in, float *out, float *taps) {
#pragma weave auto
  for (int i = 0; i < n * n; i++) {
    float sum = 0;
    for (int tap = 0; tap < 16; tap++)
      if (i - tap >= 0) sum += taps[tap] * in[i - tap];
    out[i] = sum;
  }
}

void channels(int n, float *in, float *out, float *taps) {
  const int width = n / 3;
#pragma weave auto
  for (int y = 0; y < n; y++)
    for (int x = 0; x < width; x++)
      for (int c = 0; c < 3; c++) {
        float sum = 0;
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++)
            if (y + dy >= 0 && y + dy < n && x + dx >= 0 && x + dx < width)
              sum += in[((y + dy) * width + x + dx) * 3 + c] * taps[(dy + 1) * 3 + dx + 1];
        out[(y * width + x) * 3 + c] = sum;
      }
}
