// Nothing shows that `extra` is valid unless the mask is set somewhere.
// refused: extra valid
struct Plane { float *data; };

void run(int n, const int *mask, const struct Plane *extra, float *out) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++)
    if (mask[i]) out[i] += extra->data[i];
}
