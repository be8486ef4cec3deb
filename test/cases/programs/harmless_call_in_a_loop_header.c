// The new loops would have no place for this call, so it must not be lost with the old header.
// refused: cannot schedule tick
void tick(void);

void scale(int n, float *a) {
#pragma weave parallel(i) harmless(tick)
  for (int i = 0; i < n; i++, tick()) a[i] *= 2;
}
