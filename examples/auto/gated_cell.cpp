// One step of a gated recurrent cell for a batch: two products, and a blend of the old state with the new.
#include "../harness.h"

#include <cmath>
#include <vector>

void gated_cell(int batch, int n, const float *state, const float *gates, const float *weights, float *next) {
  std::vector<float> gate(batch * n), update(batch * n);
#pragma weave auto
  {
    for (int b = 0; b < batch; b++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) {
          gate[b * n + j] += state[b * n + k] * gates[j * n + k];
          update[b * n + j] += state[b * n + k] * weights[j * n + k];
        }
    for (int b = 0; b < batch; b++)
      for (int j = 0; j < n; j++) {
        const float open = 0.5f + 0.5f * gate[b * n + j] / (1 + std::fabs(gate[b * n + j]));
        next[b * n + j] = open * update[b * n + j] + (1 - open) * state[b * n + j];
      }
  }
}

int main(int argc, char **argv) {
  int batch = size_argument(argc, argv, 1, 256), n = size_argument(argc, argv, 2, 768);
  float *state = signed_floats(batch * n), *gates = signed_floats(n * n), *weights = signed_floats(n * n),
        *next = random_floats(batch * n);
  result(next, sizeof(float) * batch * n);
  while (timing()) gated_cell(batch, n, state, gates, weights, next);
}
