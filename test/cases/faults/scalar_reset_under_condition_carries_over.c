// A running sum that the data sometimes resets still passes from one iteration to the next.
// refused: parallel sum
#include "case.h"

void segmented_scan(int n, const float *in, float *out) {
  float sum = 0;
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    if (in[i] > 0.9f) sum = 0;
    sum += in[i];
    out[i] = sum;
  }
}

int main(void) {}
