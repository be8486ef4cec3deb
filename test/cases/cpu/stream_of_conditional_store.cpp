// A line can only be streamed whole.
// refused: stream(out) iteration
void positive(int n, const float *in, float *out) {
#pragma weave vectorize(i) stream(out)
  for (int i = 0; i < n; i++)
    if (in[i] > 0) out[i] = in[i];
}
