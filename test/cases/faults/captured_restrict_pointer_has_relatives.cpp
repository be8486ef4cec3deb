// A pointer that was made from a `restrict` one may share its memory, in a lambda too.
// fallback
// occurs: 2+ omp\s+parallel
#include "case.h"

// begin
static void captured(int n, float *__restrict data, int shift) {
  const float *behind = data + 8;
  behind -= shift;
  const auto run = [=] {
#pragma weave parallel(i)
    for (int i = 0; i < n; i++) data[i + 8] = behind[i] * 0.5f + 1;
  };
  run();
}

static void passed(int n, float *__restrict data, int shift) {
  const auto run = [&](const float *behind) {
#pragma weave parallel(i)
    for (int i = 0; i < n; i++) data[i + 8] = behind[i] * 0.25f + 2;
  };
  run(data + 8 - shift);
}
// end

int main() {
  for (const auto kernel : {captured, passed}) {
    std::vector<float> data = floats(38);
    kernel(30, data.data(), 1);
    show(data);
  }
}
