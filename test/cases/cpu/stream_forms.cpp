// Every way of streaming a store, at every alignment, and with one array as both input and output.
// occurs: 4+ loopweave_stream_line
// occurs: 1+ loopweave_stream_words
// occurs: 1+ __builtin_prefetch
#include "case.h"

// begin
void bytes(int n, const float *in, unsigned char *out) {
#pragma weave vectorize(i) stream(out)
  for (int i = 0; i < n; i++) out[i] = (unsigned char)(100 * in[i] + 110);
}

void update(int n, const float *in, float *out) {
#pragma weave vectorize(i) stream(out)
  for (int i = 0; i < n; i++) out[i] += in[i];
}

void halves(int n, const float *in, float *out) {
#pragma weave vectorize(i) stream(out)
  for (int i = 0; i < n; i++) {
    out[i] = in[i] + 1;
    out[i + n] = in[i] * 2;
  }
}

void fused(int n, const float *in, float *out) {
#pragma fuse(i, j) split(ij, 100) parallel(ijo) vectorize(iji) stream(out)
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < n; j++) out[i * n + j] = in[i * n + j] - 1;
}

void strided(int n, const float *in, float *out) {
#pragma weave stream(out)
  for (int i = 0; i < n; i++) out[2 * i] = in[i];
}
// end

int main() {
  for (int offset : {0, 1, 4, 15})
    for (int n : {0, 1, 16, 37, 300}) {
      auto in = floats(2 * n);
      std::vector<unsigned char> small(n + offset);
      bytes(n, in.data(), small.data() + offset);
      show(small);
      for (auto kernel : {update, halves, fused, strided}) {
        auto out = floats(2 * n + offset);
        kernel(n, in.data(), out.data() + offset);
        show(out);
      }
      update(n, in.data(), in.data());
      fused(n, in.data(), in.data());
      show(in);
    }
}
