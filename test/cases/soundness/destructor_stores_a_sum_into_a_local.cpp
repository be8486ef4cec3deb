// An accumulator writes its sum to a local when its block ends. The local is taken to keep its start value.
// with-openmp
#include <cstdio>

struct Sum {
  float *to;
  float total = 0;
  ~Sum() { *to = total; }
};

static void rows(int n, const float *in, float *out) {
#pragma weave split(i, 4)
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float x = 0;
    {
      Sum sum{&x};
      sum.total += in[i];
    }
    out[i] = x;
  }
}

int main() {
  float in[8] = {1, 2, 3, 4, 5, 6, 7, 8}, out[8];
  rows(8, in, out);
  std::printf("%g %g\n", out[0], out[7]);
}
