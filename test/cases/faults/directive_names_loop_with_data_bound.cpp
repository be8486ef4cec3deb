// The inner loop of a sparse product may stay as it is, but it cannot change places with the outer one.
// refused: 'k' data
void product(int n, const int *start, const float *weight, float *out) {
  #pragma weave reorder(k, i)
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++) out[i] += weight[k];
}
