// Assigning a pixel swaps two channels, so no copy of the temporary can stand in for it.
// refused: across
#include <vector>

struct Rgb {
  float v[3];
  Rgb &operator=(const Rgb &other) {
    for (int c = 0; c < 3; c++) v[c] = other.v[2 - c];
    return *this;
  }
};

void blur(int h, int w, const Rgb *in, float *out) {
  std::vector<Rgb> across((h + 1) * w);
#pragma compute_at(out.yi)
  for (int y = 0; y < h + 1; y++)
    for (int x = 0; x < w; x++) across[y * w + x] = in[y * w + x];
#pragma split(y, 8) parallel(yo)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = across[y * w + x].v[0] + across[(y + 1) * w + x].v[0];
}
