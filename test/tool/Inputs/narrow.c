// One region for each part of the output that works with sizes or addresses.
void streamed(long long n, const float *in, float *out) {
#pragma weave vectorize(i) stream(out)
  for (long long i = 0; i < n; i++) out[i] = in[i] * 2;
}

void buffered(int h, __SIZE_TYPE__ w, const float *in, float *rows, float *out) {
#pragma weave compute_at(out.yo) scratch(rows)
  for (int y = 0; y < h + 1; y++)
    for (__SIZE_TYPE__ x = 0; x < w; x++) rows[y * w + x] = in[y * w + x] * 2;
#pragma weave split(y, 8) parallel(yo)
  for (int y = 0; y < h; y++)
    for (__SIZE_TYPE__ x = 0; x < w; x++) out[y * w + x] = rows[y * w + x] + rows[(y + 1) * w + x];
}

void through_rows(long h, long w, float **in, float **out) {
#pragma weave tile(y, x, 8, 8)
  for (long y = 0; y < h; y++)
    for (long x = 0; x < w; x++) out[y][x] = in[x][y];
}

void offloaded(unsigned n, const int *mask, const float *in, float *out) {
#pragma weave gpu
  for (unsigned i = 0; i < n; i++)
    if (mask[i]) out[i] = in[i];
}
