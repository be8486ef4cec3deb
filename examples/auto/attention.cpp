// One head of attention: scores, a softmax over each row, and a weighted sum of the values.
#include "../harness.h"

#include <cmath>
#include <vector>

void attention(int tokens, int width, const float *q, const float *k, const float *v, float *out) {
  std::vector<float> score(tokens * tokens), total(tokens);
#pragma weave auto
  {
    for (int i = 0; i < tokens; i++)
      for (int j = 0; j < tokens; j++)
        for (int d = 0; d < width; d++) score[i * tokens + j] += q[i * width + d] * k[j * width + d];
    for (int i = 0; i < tokens; i++)
      for (int j = 0; j < tokens; j++) {
        score[i * tokens + j] = std::exp(0.125f * score[i * tokens + j]);
        total[i] += score[i * tokens + j];
      }
    for (int i = 0; i < tokens; i++)
      for (int d = 0; d < width; d++) {
        float sum = 0;
        for (int j = 0; j < tokens; j++) sum += score[i * tokens + j] * v[j * width + d];
        out[i * width + d] = sum / total[i];
      }
  }
}

int main(int argc, char **argv) {
  int tokens = size_argument(argc, argv, 1, 768), width = size_argument(argc, argv, 2, 64);
  float *q = signed_floats(tokens * width), *k = signed_floats(tokens * width), *v = signed_floats(tokens * width);
  float *out = random_floats(tokens * width);
  result(out, sizeof(float) * tokens * width);
  while (timing()) attention(tokens, width, q, k, v, out);
}
