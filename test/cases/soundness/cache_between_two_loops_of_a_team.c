// The cache's copies would stand between two `omp for` loops, which OpenMP does not allow.
// refused: between outer
void halve(int n, const int *in, int *out) {
#pragma weave split(i, 4) parallel(io) parallel(ii) cache(out, io)
#pragma omp for
  for (int i = 0; i < n; i++) out[i] = in[i] >> 1;
}
