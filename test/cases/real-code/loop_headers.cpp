// Every way to write a counter gives a loop that can be reversed or fused.
// trace: (PC)+
#include "case.h"
#include <cstdint>

void inclusive_and_not_equal(int n, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (long i = 0; i <= n - 1; ++i) mid[i] = probe('P', in[i] * 3);
    for (int i = 0; i != n; i += 1) out[i] = probe('C', mid[i] + 1);
  }
}

void downwards(size_t n, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (size_t i = n; i-- > 0;) mid[i] = probe('P', in[i] * 3);
    for (size_t i = n; i > 0; --i) out[i - 1] += probe('C', mid[i - 1]);
  }
}

void steps(int n, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (int i = 1; i < n; i += 3) mid[i] = probe('P', in[i] * 3);
    for (int i = 1; n > i; i = i + 3) out[i] = probe('C', mid[i] + 1);
  }
}

void run_time_step(int n, int step, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (int i = 0; i < n; i += step) mid[i] = probe('P', in[i] * 3);
    for (int i = 0; i < n; i += step) out[i] = probe('C', mid[i] + 1);
  }
}

void narrow_and_two_tests(int n, int limit, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (uint8_t i = 0; i < n && i < limit; i++) mid[i] = probe('P', in[i] * 3);
    for (short i = 0, end = short(std::min(n, limit)); i < end; i++) out[i] = probe('C', mid[i] + 1);
  }
}

void unsigned_grid(unsigned h, unsigned w, const float *in, float *mid, float *out) {
  #pragma weave fuse parallel(y)
  {
    for (unsigned y = 0; y < h; y++)
      for (unsigned x = 0; x < w; x++) mid[y * w + x] = probe('P', in[y * w + x] * 3);
    for (unsigned y = 0; y < h; y++)
      for (unsigned x = 0; x < w; x++) out[y * w + x] = probe('C', mid[y * w + x] + 1);
  }
}

void skips(int n, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) {
      if (i % 3 == 1) continue;
      mid[i] = probe('P', in[i] * 3);
    }
    for (int i = 0; i < n; i++) {
      if (i % 3 == 1) continue;
      float value = probe('C', mid[i]);
      if (value < 0) continue;
      out[i] = value;
    }
  }
}

int main() {
  for (int n : {0, 1, 2, 7, 12}) {
    auto in = floats(3 * n), mid = floats(3 * n), out = floats(3 * n);
    const auto report = [&] { show(mid), show(out); };
    inclusive_and_not_equal(n, in.data(), mid.data(), out.data()), report();
    downwards(n, in.data(), mid.data(), out.data()), report();
    steps(n, in.data(), mid.data(), out.data()), report();
    run_time_step(n, 2, in.data(), mid.data(), out.data()), report();
    narrow_and_two_tests(n, 9, in.data(), mid.data(), out.data()), report();
    unsigned_grid(3, n, in.data(), mid.data(), out.data()), report();
    skips(n, in.data(), mid.data(), out.data()), report();
  }
}
