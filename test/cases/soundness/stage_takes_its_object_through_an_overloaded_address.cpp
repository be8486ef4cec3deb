// The class overloads unary &, which the copy of its method uses to make `this`.
#include <cstdio>

struct Bias {
  float before, value;
  float *operator&() { return &value; }
  void add(float *row, int m) {
    for (int j = 0; j < m; j++)
      row[j] += before;
  }
};

static void add_all(float *image, int n, int m) {
  Bias bias{1, 5};
#pragma weave vectorize(j)
  for (int i = 0; i < n; i++)
    bias.add(image + i * m, m);
}

int main() {
  float image[24] = {};
  add_all(image, 3, 8);
  std::printf("%g %g\n", image[0], image[23]);
}
