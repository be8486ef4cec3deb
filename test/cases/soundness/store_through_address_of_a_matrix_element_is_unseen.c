// A store through `&q[0][0]` does not change what the model knows of the local q[0][1].
// may-refuse
#include <stdio.h>
void last(int n, const float *in, float *out) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    int q[2][2] = {{i, i}, {i, i}};
    int *row = &q[0][0];
    row[1] = 0;
    out[q[0][1]] = in[i];
  }
}
int main(void) {
  float in[4] = {1, 2, 3, 4}, out[4] = {0};
  last(4, in, out);
  for (int i = 0; i < 4; i++) printf("%g ", out[i]);
}
