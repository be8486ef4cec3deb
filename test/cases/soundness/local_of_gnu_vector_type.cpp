// The output declares the variable again, and spells its type in a way that GCC must accept too.
#include "case.h"

void run(int n, const float *in, float *out) {
  #pragma weave split(i, 4)
  for (int i = 0; i < n; i++) {
    typedef float v4 __attribute__((vector_size(16)));
    v4 v = {in[i], 1, 2, 3};
    v[i & 3] = 5;
    out[i] = v[0];
  }
}

int main() {
  auto in = floats(22), out = floats(22);
  run(22, in.data(), out.data());
  show(out);
}
