// refused: order
struct Phase { unsigned turn : 2; };
void scatter(int n, const float *in, float *out) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    struct Phase phase;
    out[phase.turn = i] = in[i];
  }
}
