// A reduction moves whole, a recurrence as a prefix, and a consumer's own sum follows its producer's tiles.
// trace: (M{12}C{4}){2}M{3}C(R{4}D{4}){2}RD(E{4}S{4}){2}ES
#include "case.h"

void rows(int n, const float *in, float *out) {
  std::vector<float> sums(n);
  for (int k = 0; k < 3; k++)
    for (int i = 0; i < n; i++) sums[i] += probe('M', in[k * n + i]);
#pragma split(i, 4) parallel(io) compute_at(io)
  for (int i = 0; i < n; i++) out[i] = probe('C', sums[i] / 3);
}

void running(int n, const float *in, float *out) {
  std::vector<float> prefix(n + 1);
  for (int i = 0; i < n; i++) prefix[i + 1] = probe('R', prefix[i] + in[i]);
#pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] += probe('D', prefix[i + 1]);
}

float total(int n, const float *in) {
  std::vector<float> squares(n);
  float sum = 0;
#pragma split(i, 4)
  for (int i = 0; i < n; i++) squares[i] = probe('E', in[i] * in[i]);
#pragma compute_at(squares.io)
  for (int i = 0; i < n; i++) sum += probe('S', squares[i]);
  return sum;
}

int main() {
  auto in = floats(27), out = floats(9);
  rows(9, in.data(), out.data());
  running(9, in.data(), out.data());
  out[0] += total(9, in.data());
  show(out);
}
