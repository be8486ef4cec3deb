// A switch becomes selects, with shared labels, a case that falls through, and a default in the middle or none.
// optimized
// occurs: 3+ typedef loopweave_[fi]32x
#include "case.h"

// begin
void pick(int n, const int *kind, const float *in, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) switch (kind[i]) {
    case 0:
    case 4: out[i] = in[i]; break;
    default: out[i] = 7; break;
    case 1: {
      const float twice = 2 * in[i];
      out[i] = twice;
      break;
    }
    case 2: out[i] = -in[i]; // fall through
    case 3: out[i] += 1;
    }
}

void advance(int n, int *state) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) switch (state[i]) {
    case 2: state[i] = 1; break;
    case 1: state[i] = 0; break;
    case 0: state[i] = 2; break;
    }
}

void mosaic(int h, int w, const float *in, float *out) {
#pragma weave vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float *pixel = out + (y * w + x) * 2;
      switch ((y & 1) * 2 + (x & 1)) {
      case 0: pixel[0] = 2, pixel[1] = in[y * w + x]; break;
      case 3: pixel[0] = 0, pixel[1] = in[y * w + x]; break;
      default: pixel[0] = in[y * w + x] / 2, pixel[1] = 1;
      }
    }
}

// The second store of one branch needs the first.
void chained(int n, const int *kind, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) switch (kind[i]) {
    case 0: out[2 * i] = 1, out[2 * i + 1] = out[2 * i] + 1; break;
    default: out[2 * i] = 3, out[2 * i + 1] = 4;
    }
}
// end

int main() {
  for (const int n : {0, 3, 16, 77}) {
    std::vector<int> kind = ints(n, 6);
    std::vector<float> in = floats(3 * n), out = floats(6 * n);
    pick(n, kind.data(), in.data(), out.data());
    show(out);
    advance(n, kind.data());
    show(kind);
    chained(n, kind.data(), out.data());
    show(out);
    mosaic(3, n, in.data(), out.data());
    show(out);
  }
}
