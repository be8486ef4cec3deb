// A static method with loops is called on the result of a function with an effect. The copy of the stage drops that call.
// may-refuse
#include <cstdio>

struct Kernels {
  static void bump(float *row, int m) {
    for (int j = 0; j < m; j++)
      row[j] += 1;
  }
};

static int uses;
static Kernels kernels() {
  uses++;
  return {};
}

static void bump_all(float *image, int n, int m) {
#pragma weave split(j, 4)
  for (int i = 0; i < n; i++)
    kernels().bump(image + i * m, m);
}

int main() {
  float image[24] = {};
  bump_all(image, 3, 8);
  std::printf("%d %g\n", uses, image[23]);
}
