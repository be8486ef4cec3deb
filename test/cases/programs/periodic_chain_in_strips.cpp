// Stages that wrap around are fused but for the rows at the edges: in a chain, in both directions, inside a time
// loop, with a constant height, and on threads.
// trace: (N{1,5}(NC){30,}C{1,5}){3}
#include "case.h"

void chain(int h, int w, const float *in, float *out) {
  std::vector<float> a(h * w), b(h * w);
#pragma weave fuse(a.y, b.y, out.y) split(y, 4) parallel(yo)
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) a[y * w + x] = in[y * w + x] * 0.7f;
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) b[y * w + x] = a[(y + h - 1) % h * w + x] - a[(y + 1) % h * w + x];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) out[y * w + x] = b[(y + h - 1) % h * w + x] + 3 * b[(y + 1) % h * w + x];
  }
}

void torus(int steps, int h, int w, float *grid, float *spare) {
  for (int t = 0; t < steps; t++) {
#pragma weave fuse(spare.x, grid.x)
    {
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
          spare[y * w + x] = grid[(y == h - 1 ? 0 : y + 1) * w + x] + grid[y * w + (x == w - 1 ? 0 : x + 1)];
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) grid[y * w + x] = spare[y * w + x] * 0.3f;
    }
  }
}

void ring(int steps, float *cells, float *next) {
#pragma weave fuse(next.i, cells.i)
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < 40; i++) next[i] = probe('N', cells[(i + 38) % 40] - cells[(i + 2) % 40]);
    for (int i = 0; i < 40; i++) cells[i] += probe('C', next[i]);
  }
}

int main() {
  for (int h : {0, 1, 2, 3, 4, 13})
    for (int w : {1, 2, 5}) {
      auto in = floats(h * w), out = floats(h * w);
      chain(h, w, in.data(), out.data());
      show(out);
      torus(3, h, w, in.data(), out.data());
      show(in);
      show(out);
    }
  auto cells = floats(40), next = floats(40);
  ring(3, cells.data(), next.data());
  show(cells);
}
