// A scope guard raises a local in its constructor and lowers it in its destructor. The model sees only the first.
#include <cstdio>

struct Deeper {
  int &depth;
  explicit Deeper(int &d) : depth(d) { depth++; }
  ~Deeper() { depth--; }
};

static int weigh(int n, const float *weight, float *out) {
  int depth = 0;
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++) {
    Deeper inside(depth);
    out[i] = weight[depth];
  }
  return depth;
}

int main() {
  float weight[16], out[8];
  for (int i = 0; i < 16; i++)
    weight[i] = float(i);
  const int depth = weigh(8, weight, out);
  std::printf("%d %g %g\n", depth, out[0], out[7]);
}
