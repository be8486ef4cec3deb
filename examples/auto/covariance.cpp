// The covariance matrix of the columns of a table.
#include "../harness.h"

#include <vector>

void covariance(int samples, int features, const double *data, double *cov) {
  std::vector<double> mean(features), centred(samples * features);
#pragma weave auto
  {
    for (int f = 0; f < features; f++)
      for (int s = 0; s < samples; s++) mean[f] += data[s * features + f] / samples;
    for (int s = 0; s < samples; s++)
      for (int f = 0; f < features; f++) centred[s * features + f] = data[s * features + f] - mean[f];
    for (int f = 0; f < features; f++)
      for (int g = 0; g < features; g++) {
        cov[f * features + g] = 0;
        for (int s = 0; s < samples; s++)
          cov[f * features + g] += centred[s * features + f] * centred[s * features + g];
      }
  }
}

int main(int argc, char **argv) {
  int samples = size_argument(argc, argv, 1, 700), features = size_argument(argc, argv, 2, 500);
  double *data = random_doubles(samples * features), *cov = random_doubles(features * features);
  result(cov, sizeof(double) * features * features);
  while (timing()) covariance(samples, features, data, cov);
}
