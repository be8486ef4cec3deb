// With constant extents, the points of a tile can be walked outside the tiles, and tiles can run backwards.
// trace: adgjbehkcfiljklghidefabc
#include "case.h"

void stride(float *out) {
#pragma fuse(i, j) split(ij, 3) reorder(iji, ijo)
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++) out[i * 4 + j] += probe('a' + i * 4 + j, j);
#pragma fuse(i, j) split(ij, 3) reverse(ijo)
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++) out[i * 4 + j] += probe('a' + i * 4 + j, j);
}

int main() {
  auto out = floats(12);
  stride(out.data());
  show(out);
}
