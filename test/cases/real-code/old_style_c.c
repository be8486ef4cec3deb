// All variables declared at the top, loop and index macros, a table of row pointers, and a struct that holds the grid.
// trace: (PC)+
#include "case.h"
#include <stdlib.h>

#define EACH(i, n) for (i = 0; i < (n); i++)
#define AT(g, i, j) ((g)->cells[(i) * (g)->pitch + (j)])
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct {
  int rows, cols, pitch;
  float *cells;
} Grid;

static void declared_first(const Grid *in, Grid *out) {
  __attribute__((unused)) int i, j, at;
  float left, value;
  __attribute__((unused)) const float *row;
  float *mid = malloc(sizeof(float) * (size_t)(in->rows * in->cols + 1));
  #pragma weave fuse parallel(i)
  {
    EACH(i, in->rows) {
      row = in->cells + i * in->pitch;
      EACH(j, in->cols) {
        at = i * in->cols + j;
        left = row[MAX(j - 1, 0)];
        mid[at] = probe('P', left + row[j]);
      }
    }
    EACH(i, in->rows) EACH(j, in->cols) {
      value = mid[i * in->cols + j];
      AT(out, i, j) = probe('C', MAX(value, AT(in, i, j)));
    }
  }
  free(mid);
}

static void tables(int h, int w, float **in, float **mid, float *const *out) {
  __attribute__((unused)) int i, j;
  #pragma weave fuse
  {
    for (i = 1; i < h; i++)
      for (j = 0; j < w; j++) mid[i][j] = probe('P', in[i - 1][j] + in[0][j]);
    for (i = 1; i < h; i++)
      for (j = 0; j < w; j++) *(out[i] + j) = probe('C', mid[i][j] / 3);
  }
}

static void as_rows(int h, int w, const void *from, void *to) {
  __attribute__((unused)) const float(*in)[w] = from;
  float mid[h + 1][w + 1];
  #pragma weave fuse
  {
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w; j++) mid[i][j] = probe('P', in[i][j] * 3);
    for (int i = 0; i < h; i++) {
      float *row = (float *)((char *)to + (size_t)i * (w * sizeof(float)));
      for (int j = 0; j < w; j++) row[j] = probe('C', mid[i][j] + 1);
    }
  }
}

int main(void) {
  for (int n = 1; n < 8; n += 3) {
    float cells[3][32], *rows[3][4];
    for (int k = 0; k < 3; k++) {
      fill(cells[k], 32);
      for (int i = 0; i < 4; i++) rows[k][i] = cells[k] + (3 - i) * 8;
    }
    Grid in = {4, n, 8, cells[0]}, out = {4, n, 7, cells[1]};
    declared_first(&in, &out);
    show(cells, sizeof cells);
    tables(4, n, rows[0], rows[1], rows[2]);
    show(cells, sizeof cells);
    as_rows(4, n, cells[0], cells[2]);
    show(cells, sizeof cells);
  }
}
