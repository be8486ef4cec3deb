// A store to element 1 through a cast makes the model forget only element 0 of the local array.
// may-refuse
#include <stdio.h>
void last(int n, const float *in, float *out) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    int q[2] = {i, i};
    ((unsigned *)q)[1] = 0;
    out[q[1]] = in[i];
  }
}
int main(void) {
  float in[4] = {1, 2, 3, 4}, out[4] = {0};
  last(4, in, out);
  for (int i = 0; i < 4; i++) printf("%g ", out[i]);
}
