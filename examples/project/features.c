#include "frames.h"

void project(int rows, int depth, int columns, const float *image, const float *basis, float *features) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      for (int k = 0; k < depth; k++) features[i * columns + j] += image[i * depth + k] * basis[k * columns + j];
}

void prune(int count, float *features) {
  for (int i = 0; i < count; i++)
    if (features[i] < 1) {
      features[i] = 0;
      dropped(i);
    }
}
