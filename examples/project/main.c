// frames [SIZE [COUNT]] prints a hash of its results.
#include "frames.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned hash = 1;

void dropped(int index) { hash += (unsigned)index; }

static float *noise(int count) {
  static unsigned state = 1;
  float *values = malloc(sizeof(float) * count);
  for (int i = 0; i < count; i++) values[i] = (float)((state = state * 1664525u + 1013904223u) >> 20) / 4096 - 0.4f;
  return values;
}

int main(int argc, char **argv) {
  const int size = argc > 1 ? atoi(argv[1]) : 1024, frames = argc > 2 ? atoi(argv[2]) : 32, columns = 64;
  float *frame = noise((size + 2) * (size + 2)), *smoothed = noise(size * size);
  float *basis = noise(size * columns), *features = noise(size * columns);
  for (int time = 0; time < frames; time++) {
    frame[time % size] += 1;
    smooth(size, size, frame, smoothed);
    project(size, size, columns, smoothed, basis, features);
    prune(size * columns, features);
  }
  for (size_t at = 0; at < sizeof(float) * size * columns; at++) hash = hash * 31 + ((unsigned char *)features)[at];
  printf("%08x\n", hash);
  free(frame), free(smoothed), free(basis), free(features);
}
