// The vector's constructor throws, and the caller catches that. On a thread it ends the program.
#include "case.h"
#include <stdexcept>

void first_of_rows(int h, int w, const float *in, float *out) {
  #pragma weave parallel(y)
  for (int y = 0; y < h; y++) {
    std::vector<float> row(w);
    for (int x = 0; x < w; x++) row[x] = in[y * w + x];
    row.push_back(1);
    out[y] = row[0];
  }
}

int main() {
  auto in = floats(200), out = floats(20);
  try {
    first_of_rows(20, -1, in.data(), out.data());
  } catch (const std::length_error &) {
    puts("bad width");
  }
  show(out);
}
