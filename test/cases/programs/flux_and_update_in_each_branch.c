// Both directions of a sweep have a stage `flux`; a pragma means the one in its own branch. So many temporaries make
// the needs be rounded up, and the rows at the edge of a strip still have to wait for their neighbours.
// occurs: 1+ omp parallel
#include "case.h"

enum { W = 7, H = 41 };
#define EACH(first, end) for (int y = first; y < end; y++) for (int x = 0; x < W; x++)

// begin
void sweep(int h, int across, float (*restrict u)[W], const float (*restrict v)[W], float (*restrict a)[W],
           float (*restrict b)[W], float (*restrict c)[W], float (*restrict d)[W], float (*restrict e)[W],
           float (*restrict flux)[W]) {
#pragma weave scratch(a, b, c, d, e, flux)
  if (across) {
    EACH(0, h) flux[y][x] = v[y][x] * u[y][x];
    EACH(0, h) u[y][x] -= flux[y][W - 1 - x];
  } else {
    EACH(0, h) a[y][x] = v[y][x] * 0.5f;
    EACH(1, h) b[y][x] = a[y][x] + a[y - 1][x];
    EACH(1, h) c[y][x] = b[y][x] * b[y][x];
    EACH(1, h) d[y][x] = c[y][x] - a[y][x];
    EACH(1, h) e[y][x] = d[y][x] * 0.25f;
#pragma weave split(y, 8) parallel(yo) compute_at(yi)
    for (int y = 2; y < h - 1; y++)
      for (int x = 0; x < W; x++) flux[y][x] = e[y][x] * (u[y + 1][x] - u[y - 2][x]);
#pragma weave compute_at(flux.yi)
    for (int y = 2; y < h - 2; y++)
      for (int x = 0; x < W; x++) u[y][x] -= flux[y + 1][x] - flux[y][x];
  }
}
// end

int main(void) {
  static float all[8][H][W];
  for (int part = 0; part < 8; part++) fill(all[part][0], H * W);
  for (int across = 0; across < 2; across++) {
    sweep(H, across, all[0], (const float(*)[W])all[1], all[2], all[3], all[4], all[5], all[6], all[7]);
    show(all[0], sizeof all[0]);
  }
}
