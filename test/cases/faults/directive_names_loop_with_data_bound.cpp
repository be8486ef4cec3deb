// The inner loop of a sparse product may stay as it is, but it cannot be split.
// refused: 'k' data
void product(int n, const int *start, const float *weight, float *out) {
  #pragma split(k, 4)
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++) out[i] += weight[k];
}
