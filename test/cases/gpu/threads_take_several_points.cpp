// A thread loads for all its points before it stores, except where its own store may change what it reads.
// occurs: 1 float\s+x_ahead\[8\]
// occurs: 1 float\s+y_ahead\[8\]
// occurs: 1 float\s+grid_ahead\[8\]
// occurs: 1 float\s+early_ahead\[8\]
// occurs: 1 float\s+tile_ahead\[8\]
// occurs: 0 late_ahead
#include "case.h"

// begin
static void axpy(int n, const float *x, float *y) {
#pragma weave gpu
  for (int i = 0; i < n; i++) y[i] += 3 * x[i];
}

static void stencil(int h, int w, const float *grid, float *out) {
#pragma weave gpu
  for (int y = 1; y < h - 1; y++)
    for (int x = 2; x < w - 1; x++) out[y * w + x] = grid[(y - 1) * w + x] - grid[(y + 1) * w + x - 2];
}

static void read_after_store(int n, const float *early, const float *late, float *out, float *seen) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    out[i] = early[i] + 1;
    seen[i] = late[i];
  }
}

static void in_blocks(int h, int w, const float *tile, float *out) {
#pragma weave tile(y, x, 32, 32) gpu
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = tile[x * h + y] * 2;
}
// end

int main() {
  static float a[12000], b[12000], c[12000];
  const int shapes[][2] = {{0, 5}, {3, 4}, {9, 33}, {32, 32}, {1025, 3}, {37, 301}, {67, 70}};
  for (const auto &[h, w] : shapes) {
    fill(a, 12000);
    axpy(h * w, a, b);
    axpy(h * w, b, b);
    stencil(h, w, b, c);
    show(c, sizeof c);
    read_after_store(h * w, a, b, b, c);
    in_blocks(h, w, c, a);
    show(a, sizeof a);
    show(b, sizeof b);
  }
}
