// Two producers that share a loop over offsets go to different loops of their consumer.
// count: D=368 P=336
#include "case.h"

void match(int h, int w, const float *in, float *score) {
  std::vector<float> diff((h + 1) * w), pair(h * w);
#pragma weave split(score.y, 16) reorder(score.yo, shift, score.yi) parallel(score.yo)
  for (int shift = 1; shift < 5; shift++) {
#pragma compute_at(score.shift)
    for (int y = 0; y < h + 1; y++)
      for (int x = 0; x < w; x++) diff[y * w + x] = probe('D', in[y * (w + 4) + x] - in[y * (w + 4) + x + shift]);
#pragma compute_at(score.yi)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) pair[y * w + x] = probe('P', diff[y * w + x] + diff[(y + 1) * w + x]);
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) score[y * w + x] += pair[y * w + x] * pair[y * w + x];
  }
}

int main() {
  auto in = floats(22 * 8), score = floats(21 * 4);
  match(21, 4, in.data(), score.data());
  show(score);
}
