// How a signal agrees with itself at each lag.
#include "../harness.h"

void autocorrelation(int lags, int n, const double *signal, double *agreement) {
#pragma weave auto
  for (int lag = 0; lag < lags; lag++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += signal[i] * signal[i + lag];
    agreement[lag] = sum / n;
  }
}

int main(int argc, char **argv) {
  int lags = size_argument(argc, argv, 1, 1024), n = size_argument(argc, argv, 2, 100000);
  double *signal = random_doubles(n + lags), *agreement = random_doubles(lags);
  result(agreement, sizeof(double) * lags);
  while (timing()) autocorrelation(lags, n, signal, agreement);
}
