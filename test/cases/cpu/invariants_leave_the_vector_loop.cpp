// Row pointers and copied arguments are declared before the vector loop, and not at all if it is empty.
// occurs: 1 const float \*from = [^#]*omp simd
#include "case.h"

struct Size {
  int height, width;
};

static void twice(Size size, const float *const *rows, float *__restrict out) {
  for (int y = 0; y < size.height; y++)
    for (int x = 0; x < size.width; x++) {
      const float *from = rows[y];
      out[y * size.width + x] = 2 * from[x];
    }
}

// begin
void run(Size size, const float *const *rows, float *__restrict out) {
#pragma weave split(y, 2) vectorize(x)
  {
    twice(size, rows, out);
  }
}
// end

int main() {
  auto in = floats(3 * 21), out = floats(3 * 21);
  const float *rows[] = {&in[42], &in[0], &in[21]};
  run({3, 21}, rows, out.data());
  run({3, 0}, nullptr, out.data());
  show(out);
}
