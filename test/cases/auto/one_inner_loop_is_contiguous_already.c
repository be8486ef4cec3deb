// The first inner loop gains from strips of the outer one. The second is contiguous as it is, and must stay so.
// occurs: 1 omp simd\)\s+for \(int k
// occurs: 1+ omp simd\)\s+for \(int ii
#include <stdio.h>

// begin
void learn(int hidden, int outputs, int inputs, const float *restrict errors, const float *restrict in,
           float *restrict upper, float *restrict lower) {
#pragma weave auto
  for (int i = 0; i < hidden; i++) {
    float blame = 0;
    for (int j = 0; j < outputs; j++) {
      blame += errors[j] * upper[j * hidden + i];
      upper[j * hidden + i] -= errors[j] / 4;
    }
    for (int k = 0; k < inputs; k++) lower[i * inputs + k] -= blame * in[k];
  }
}
// end

int main(void) {
  enum { Size = 150 };
  static float errors[Size], in[Size], upper[Size * Size], lower[Size * Size];
  for (int i = 0; i < Size * Size; i++) upper[i] = (float)(i % 7), errors[i % Size] = in[i % Size] = (float)(i % 3);
  learn(Size, Size - 9, Size - 1, errors, in, upper, lower);
  for (int i = 0; i < Size * Size; i += 997) printf("%a %a\n", upper[i], lower[i]);
}
