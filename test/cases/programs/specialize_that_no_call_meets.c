// refused: specialize comes to nothing
void clear(int n, int stride, float *out) {
#pragma weave specialize(stride > 0) specialize(stride == 1) vectorize(i)
  for (int i = 0; i < n; i++) out[i * stride] = 0;
}
int main(void) {}
