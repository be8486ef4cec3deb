// Data bounds the inner loop, so the pragma goes to it, and the outer one stays as it is.
// occurs: 1+ ko
#include "case.h"

// begin
static void product(int n, const int *start, const float *weight, float *out) {
#pragma split(k, 4)
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++) out[i] += weight[k];
}
// end

int main(void) {
  const int start[] = {0, 0, 9, 10, 23};
  float weight[23], out[4];
  fill(weight, 23), fill(out, 4);
  product(4, start, weight, out);
  show(out, sizeof out);
}
