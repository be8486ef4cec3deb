// A placed stage joins its host's vector loop where their lanes line up, and a value that stays in its lane is a scalar.
// occurs: 1 omp simd[^}]*rows_(ring|tile)\[[^\]]*\] = [^}]*\}[^}]*blurred\[y \* w \+ x\] =
// occurs: 1 float square_local\{\};
// occurs: 1+ float pair_(ring|tile)\[64\]
#include "case.h"

// begin
void blur(int h, int w, const float *in, float *blurred) {
  std::vector<float> rows((h + 2) * w);
#pragma compute_at(blurred.yi) vectorize(x)
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++) rows[y * w + x] = in[y * (w + 1) + x] + in[y * (w + 1) + x + 1];
#pragma split(y, 4) parallel(yo) vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) blurred[y * w + x] = rows[y * w + x] + rows[(y + 1) * w + x] + rows[(y + 2) * w + x];
}

void squares(int n, const float *in, float *out) {
  std::vector<float> square(n);
#pragma compute_at(out.io) vectorize(i)
  for (int i = 0; i < n; i++) square[i] = in[i] * in[i];
#pragma split(i, 100) vectorize(ii)
  for (int i = 0; i < n; i++) out[i] = square[i] + 3;
}

// In one loop these would be wrong in place, so they stay apart and the guard admits that call.
void pairs(int n, const float *in, float *out) {
  std::vector<float> pair(n);
#pragma compute_at(out.io) vectorize(i)
  for (int i = 0; i < n; i++) pair[i] = in[i] + in[i + 1];
#pragma split(i, 64) vectorize(ii)
  for (int i = 0; i < n; i++) out[i] = 2 * pair[i];
}
// end

int main() {
  for (int n : {0, 1, 5, 37, 230}) {
    auto in = floats(11 * (n + 1)), out = floats(9 * n);
    blur(9, n, in.data(), out.data());
    show(out);
    squares(n, in.data(), out.data());
    pairs(n, in.data(), out.data() + n);
    pairs(n, in.data(), in.data());
    show(out), show(in);
  }
}
