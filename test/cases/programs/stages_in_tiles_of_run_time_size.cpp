// The sizes of the tiles are parameters. The producer is computed for each tile, in a buffer of that size.
// occurs: 1+ parallel
// occurs: 1+ rows \* yo
#include "case.h"

std::vector<float> blur(int h, int w, int rows, int columns, const std::vector<float> &in) {
// begin
  std::vector<float> wide((h + 2) * w), out(h * w);
#pragma weave compute_at(out.xo)
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++) wide[y * w + x] = in[y * (w + 1) + x] + in[y * (w + 1) + x + 1];
#pragma weave tile(y, x, rows, columns) parallel(yo) vectorize(xi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = wide[y * w + x] + wide[(y + 2) * w + x];
// end
  return out;
}

int main() {
  for (int rows : {1, 4, 50})
    for (int columns : {1, 8, 23, 2000000000}) show(blur(19, 23, rows, columns, floats(21 * 24)));
}
