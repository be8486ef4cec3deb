// A copy of the statement would stand outside the block that turns fusing off.
// refused: floating-point pragma
void square(int n, float *a) {
#pragma weave split(i, 8)
  for (int i = 0; i < n; i++) {
#pragma STDC FP_CONTRACT OFF
    a[i] = a[i] * a[i] + 1;
  }
}
