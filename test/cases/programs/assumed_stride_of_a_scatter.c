// Patches are added back into an image. With a stride of 1 they overlap, and each row of one is still a plain vector loop.
// fallback
// occurs: 1+ omp simd|loopweave_store_if
// occurs: 1+ stride == 1
#include "case.h"

// begin
void add_patches(int h, int w, int size, int stride, const float *restrict patches, float *restrict image) {
  const int rows = (h - size) / stride + 1, columns = (w - size) / stride + 1;
#pragma weave assume(stride == 1) vectorize(x)
  for (int tap = 0; tap < size * size; tap++)
    for (int y = 0; y < rows; y++)
      for (int x = 0; x < columns; x++)
        image[(tap / size + y * stride) * w + tap % size + x * stride] += patches[(tap * rows + y) * columns + x];
}
// end

int main(void) {
  static float patches[9 * 9 * 21], image[9 * 21];
  fill(patches, 9 * 9 * 21);
  for (int stride = 1; stride <= 3; stride++) {
    add_patches(9, 21, 3, stride, patches, image);
    show(image, sizeof image);
  }
}
