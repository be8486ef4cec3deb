// Each call picks another element, so this is no reduction.
// refused: bins
static int next(int *state) { return (*state)++ % 4; }

void shift(int n, int *restrict bins, int *restrict state) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) bins[next(state + i)] = bins[next(state + i)] + i;
}
