// With a size, stores bypass the cache only in calls that store that many bytes.
// occurs: 1 lines_is_large = 4\.0 \* \(double\)h \* \(double\)w >= 400;
// occurs: 1 if \(words_is_large\)
#include "case.h"

// begin
void scale(int h, int w, const float *in, float *lines, float *words) {
#pragma weave vectorize(x) stream(lines, 100 * sizeof(float))
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) lines[y * w + x] = 3 * in[y * w + x];
#pragma weave stream(words, 400)
  for (int x = 0; x < w; x++) words[x] = in[x] + 1;
}
// end

int main() {
  for (int w : {0, 1, 49, 50, 99, 131}) {
    auto in = floats(2 * w), lines = floats(2 * w), words = floats(w);
    scale(2, w, in.data(), lines.data(), words.data());
    show(lines), show(words);
  }
}
