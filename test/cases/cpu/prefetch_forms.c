// Rows of a tile, a gather, and a loop that runs backwards. No address is worked out past the last iteration.
// occurs: 4+ __builtin_prefetch
// occurs: 1+ x\w* \+= 16
// occurs: 1+ i_ahead = i \+ 8
#include <stdio.h>
#include <stdlib.h>

// begin
void rows(int h, int w, const float *in, float *out) {
#pragma weave tile(y, x, 4, 32) prefetch(in, xo) parallel(yo) vectorize(xi)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y * w + x] = in[y * (w + 1) + x] + in[y * (w + 1) + x + 1];
}

void gather(int n, const int *index, const float *table, float *out) {
#pragma weave prefetch(table, i, 8)
  for (int i = 0; i < n; i++) {
    const float value = table[index[i]];
    out[i] = value * value;
  }
}

void gather_in_place(int n, const int *index, const float *table, float *out) {
#pragma weave prefetch(table, i, 3)
  for (int i = n - 1; i >= 0; i--) out[i] += table[index[i]];
}

void columns(int h, int w, float **in, float *out) {
#pragma weave prefetch(in, y, 2)
  for (int y = 0; y < h; y += 2)
    for (int x = 0; x < w; x++) out[x] += in[y][x];
}
// end

int main(void) {
  for (int n = 0; n < 80; n += 13) {
    float *in = malloc(sizeof(float) * n * (n + 1)), *out = calloc(n * n, sizeof(float)), **table = malloc(sizeof *table * n);
    int *index = malloc(sizeof(int) * n);
    for (int i = 0; i < n * (n + 1); i++) in[i] = (float)(i % 17);
    for (int i = 0; i < n; i++) index[i] = i * 7 % n, table[i] = in + i * n;
    rows(n, n, in, out);
    gather(n, index, in, out);
    gather_in_place(n, index, in, out);
    columns(n, n, table, out);
    double sum = 0;
    for (int i = 0; i < n * n; i++) sum += out[i] * (i % 5 + 1);
    printf("%d %.1f\n", n, sum);
    free(in), free(out), free(table), free(index);
  }
}
