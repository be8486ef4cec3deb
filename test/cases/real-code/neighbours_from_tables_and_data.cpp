// Neighbours picked by a table, an offset that depends on the row, a mirror, or clamped data: the temporary shrinks.
// occurs: 0 std::vector<float> \w+\(
#include "case.h"
#include <algorithm>
#include <cstdlib>

[[maybe_unused]] static const int StepY[4] = {-1, 1, 0, 0}, StepX[4] = {0, 0, -1, 1};

[[maybe_unused]] static int clamped(int value, int low, int high) {
  if (value < low) return low;
  if (value > high) return high;
  return value;
}

// begin
void table_of_steps(int h, int w, const float *in, float *out) {
  std::vector<float> mid(h * w);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) mid[y * w + x] = in[y * w + x] * 3;
  #pragma split(y, 4) parallel(yo) compute_at(yi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int k = 0; k < 4; k++) out[y * w + x] += mid[clamped(y + StepY[k], 0, h - 1) * w + (x + StepX[k] + w) % w];
}

void row_offsets(int h, int w, const float *in, float *out) {
  std::vector<float> mid(h * w);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) mid[y * w + x] = in[y * w + x] * 3;
  #pragma split(y, 4) parallel(yo) compute_at(yi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      const int at = y * w + x, up = y > 0 ? -w : 0;
      int below = at + w;
      if (y == h - 1) below = at;
      out[at] += mid[at + up] - mid[below] + mid[y * w + std::abs(w - 1 - 2 * x)];
    }
}

void traced_back(int h, int w, const float *in, float *out) {
  std::vector<float> mid(h * w);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) mid[y * w + x] = in[y * w + x] * 3;
  #pragma split(y, 4) parallel(yo) compute_at(yi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int from = int(float(x) - 4 * in[y * w + x]);
      if (from < 0) from = 0;
      if (from > w - 1) from = w - 1;
      const int row = std::clamp(y + (in[y * w + x] > 0 ? 1 : -1), 0, h - 1);
      out[y * w + x] += mid[row * w + from];
    }
}
// end

int main() {
  for (int h : {0, 1, 2, 11})
    for (int w : {0, 1, 2, 7}) {
      auto in = floats(h * w), out = floats(h * w);
      table_of_steps(h, w, in.data(), out.data()), show(out);
      row_offsets(h, w, in.data(), out.data()), show(out);
      traced_back(h, w, in.data(), out.data()), show(out);
    }
}
