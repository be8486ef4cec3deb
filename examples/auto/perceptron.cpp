// Two dense layers with a ReLU between them. Each row of the weights belongs to one output.
#include "../harness.h"

#include <algorithm>
#include <vector>

void perceptron(int batch, int width, const float *x, const float *w1, const float *w2, const float *bias, float *y) {
  std::vector<float> hidden(batch * width);
#pragma weave auto
  {
    for (int b = 0; b < batch; b++)
      for (int o = 0; o < width; o++) {
        float sum = bias[o];
        for (int i = 0; i < width; i++) sum += x[b * width + i] * w1[o * width + i];
        hidden[b * width + o] = std::max(sum, 0.0f);
      }
    for (int b = 0; b < batch; b++)
      for (int o = 0; o < width; o++) {
        float sum = 0;
        for (int i = 0; i < width; i++) sum += hidden[b * width + i] * w2[o * width + i];
        y[b * width + o] = sum;
      }
  }
}

int main(int argc, char **argv) {
  int batch = size_argument(argc, argv, 1, 512), width = size_argument(argc, argv, 2, 768);
  float *x = signed_floats(batch * width), *w1 = signed_floats(width * width), *w2 = signed_floats(width * width);
  float *bias = signed_floats(width), *y = random_floats(batch * width);
  result(y, sizeof(float) * batch * width);
  while (timing()) perceptron(batch, width, x, w1, w2, bias, y);
}
