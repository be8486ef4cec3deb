// An atomic update of that size would need a library.
// refused: bins wide
void count(int n, const unsigned char *restrict in, unsigned __int128 *restrict bins) {
#pragma weave gpu(i)
  for (int i = 0; i < n; i++) bins[in[i] & 15] += (unsigned __int128)i << 70;
}
