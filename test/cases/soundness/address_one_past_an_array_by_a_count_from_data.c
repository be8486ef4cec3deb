// `&stack[count]` may be one past the end. The model cuts the subscript to 0..3, so `top[-1]` never reads stack[3].
// may-refuse
#include <stdio.h>
void tops(int n, const int *in, const int *counts, int *out) {
  int stack[4] = {0};
#pragma weave fuse
  {
    for (int i = 0; i < 4; i++) stack[i] = in[i];
    for (int i = 0; i < n; i++) {
      const int *top = &stack[counts[i]];
      out[i] = top[-1];
    }
  }
}
int main(void) {
  int in[4] = {10, 20, 30, 40}, counts[6] = {4, 1, 4, 2, 3, 4}, out[6];
  tops(6, in, counts, out);
  for (int i = 0; i < 6; i++) printf("%d ", out[i]);
}
