// Inner loops whose bounds depend on data stay as they are, and the loop around them is scheduled.
// trace: (dcba)+
#include "case.h"
#include <algorithm>

void sparse_product(int n, const int *__restrict start, const int *__restrict column, const float *__restrict weight,
                    const float *__restrict in, float *__restrict out) {
  #pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += weight[k] * in[column[k]];
    out[i] = probe('a' + i, sum);
  }
}

void escape_times(int n, const float *in, int *out) {
  #pragma weave reverse(i) parallel(i)
  for (int i = 0; i < n; i++) {
    float z = probe('a' + i, in[i]);
    int turns = 0;
    while (z * z < 4 && turns < 50) z = z * z + in[i], turns++;
    for (int k = 0; k < n; k++)
      if (in[k] > in[i]) {
        turns += k;
        break;
      }
    switch (turns % 3) {
    case 0: out[i] = turns; break;
    case 1: turns *= 2; [[fallthrough]];
    default: out[i] = -turns;
    }
  }
}

void own_scratch(int n, const float *in, float *out) {
  #pragma weave reverse(i) parallel(i)
  for (int i = 0; i < n; i++) {
    std::vector<float> window(3);
    for (int k = 0; k < 3; k++) window[k] = in[i + k];
    out[i] = probe('a' + i, *std::max_element(window.begin(), window.end()));
  }
}

int main() {
  const int start[] = {0, 2, 2, 5, 6};
  auto column = ints(6, 4), turns = ints(4);
  auto weight = floats(6), in = floats(6), out = floats(4);
  sparse_product(4, start, column.data(), weight.data(), in.data(), out.data());
  show(out);
  escape_times(4, in.data(), turns.data());
  show(turns);
  own_scratch(4, in.data(), out.data());
  show(out);
}
