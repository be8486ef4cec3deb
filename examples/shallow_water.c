// A finite-volume solver for the shallow water equations, in C: Rusanov fluxes on a grid with one layer of ghost cells.
// A step is four passes over ten work arrays, each pass in a function of its own. With the pragma they become
//
//   parallel for each strip of 64 rows
//     for each row j of the strip, starting two rows early
//       vector for i: velocities and wave speed of row j + 1
//       vector for i: fluxes through the west faces of row j
//       vector for i: fluxes through the faces between rows j and j + 1
//       vector for i: the new state of row j
//
// and the work arrays shrink to a few rows for each thread.
#include "harness.h"

#include <math.h>

#define GRAVITY 9.81f

// Cell (i, j) of a field, for i in [-1, nx] and j in [-1, ny].
#define CELL(i, j) (((j) + 1) * (nx + 2) + (i) + 1)

typedef struct {
  int nx, ny;
  float dx, dy;
} Grid;

// Depth and the two momenta, or their fluxes.
typedef struct {
  float *h, *hu, *hv;
} Fields;

typedef struct {
  Grid grid;
  Fields now, next;
  Fields xflux, yflux;
  float *u, *v, *celerity, *pressure;
} Solver;

static size_t cell_count(const Grid *grid) { return (size_t)(grid->nx + 2) * (size_t)(grid->ny + 2); }

static float *new_field(const Grid *grid) {
  float *field = calloc(cell_count(grid), sizeof *field);
  if (!field) harness_fail("out of memory", "");
  return field;
}

static Fields new_fields(const Grid *grid) {
  Fields fields = {new_field(grid), new_field(grid), new_field(grid)};
  return fields;
}

// Solid walls: a ghost cell mirrors its neighbour, and the momentum through the wall changes sign.
static void reflect(const Grid *grid, Fields *q) {
  const int nx = grid->nx, ny = grid->ny;
  for (int row = 0; row < ny; row++) {
    q->h[CELL(-1, row)] = q->h[CELL(0, row)];
    q->hu[CELL(-1, row)] = -q->hu[CELL(0, row)];
    q->hv[CELL(-1, row)] = q->hv[CELL(0, row)];
    q->h[CELL(nx, row)] = q->h[CELL(nx - 1, row)];
    q->hu[CELL(nx, row)] = -q->hu[CELL(nx - 1, row)];
    q->hv[CELL(nx, row)] = q->hv[CELL(nx - 1, row)];
  }
  for (int column = -1; column <= nx; column++) {
    q->h[CELL(column, -1)] = q->h[CELL(column, 0)];
    q->hu[CELL(column, -1)] = q->hu[CELL(column, 0)];
    q->hv[CELL(column, -1)] = -q->hv[CELL(column, 0)];
    q->h[CELL(column, ny)] = q->h[CELL(column, ny - 1)];
    q->hu[CELL(column, ny)] = q->hu[CELL(column, ny - 1)];
    q->hv[CELL(column, ny)] = -q->hv[CELL(column, ny - 1)];
  }
}

static void primitives(int nx, int ny, const Fields *q, float *u, float *v, float *celerity, float *pressure) {
  int i, j;
#pragma omp parallel for private(i)
  for (j = -1; j <= ny; j++) {
    for (i = -1; i <= nx; i++) {
      const int c = CELL(i, j);
      const float depth = q->h[c], inverse = 1.0f / depth;
      u[c] = q->hu[c] * inverse;
      v[c] = q->hv[c] * inverse;
      celerity[c] = sqrtf(GRAVITY * depth);
      pressure[c] = 0.5f * GRAVITY * depth * depth;
    }
  }
}

static inline float larger(float a, float b) { return a > b ? a : b; }

static inline float rusanov(float flux_left, float flux_right, float left, float right, float speed) {
  return 0.5f * (flux_left + flux_right - speed * (right - left));
}

// The flux at CELL(i, j) goes through that cell's west face.
static void x_fluxes(int nx, int ny, const Fields *q, const float *u, const float *celerity, const float *pressure,
                     Fields *f) {
#pragma omp parallel for
  for (int j = 0; j < ny; j++) {
    for (int i = 0; i <= nx; i++) {
      const int l = CELL(i - 1, j), r = CELL(i, j);
      const float speed = larger(fabsf(u[l]) + celerity[l], fabsf(u[r]) + celerity[r]);
      f->h[r] = rusanov(q->hu[l], q->hu[r], q->h[l], q->h[r], speed);
      f->hu[r] = rusanov(q->hu[l] * u[l] + pressure[l], q->hu[r] * u[r] + pressure[r], q->hu[l], q->hu[r], speed);
      f->hv[r] = rusanov(q->hv[l] * u[l], q->hv[r] * u[r], q->hv[l], q->hv[r], speed);
    }
  }
}

// The flux at CELL(i, j) goes through that cell's south face.
static void y_fluxes(int nx, int ny, const Fields *q, const float *v, const float *celerity, const float *pressure,
                     Fields *g) {
#pragma omp parallel for
  for (int j = 0; j <= ny; j++) {
    for (int i = 0; i < nx; i++) {
      const int s = CELL(i, j - 1), n = CELL(i, j);
      const float speed = larger(fabsf(v[s]) + celerity[s], fabsf(v[n]) + celerity[n]);
      g->h[n] = rusanov(q->hv[s], q->hv[n], q->h[s], q->h[n], speed);
      g->hu[n] = rusanov(q->hu[s] * v[s], q->hu[n] * v[n], q->hu[s], q->hu[n], speed);
      g->hv[n] = rusanov(q->hv[s] * v[s] + pressure[s], q->hv[n] * v[n] + pressure[n], q->hv[s], q->hv[n], speed);
    }
  }
}

static void update(int nx, int ny, float rx, float ry, const Fields *q, const Fields *f, const Fields *g,
                   Fields *next) {
#pragma omp parallel for
  for (int j = 0; j < ny; j++) {
    for (int i = 0; i < nx; i++) {
      const int c = CELL(i, j), east = CELL(i + 1, j), north = CELL(i, j + 1);
      next->h[c] = q->h[c] - rx * (f->h[east] - f->h[c]) - ry * (g->h[north] - g->h[c]);
      next->hu[c] = q->hu[c] - rx * (f->hu[east] - f->hu[c]) - ry * (g->hu[north] - g->hu[c]);
      next->hv[c] = q->hv[c] - rx * (f->hv[east] - f->hv[c]) - ry * (g->hv[north] - g->hv[c]);
    }
  }
}

void step(Solver *s, float dt) {
  const int nx = s->grid.nx, ny = s->grid.ny;
  const float rx = dt / s->grid.dx, ry = dt / s->grid.dy;

  reflect(&s->grid, &s->now);

#pragma split(update.j, 64) compute_at(update.ji) parallel(jo) vectorize(i)
#pragma weave scratch(s->u, s->v, s->celerity, s->pressure)
#pragma weave scratch(s->xflux.h, s->xflux.hu, s->xflux.hv, s->yflux.h, s->yflux.hu, s->yflux.hv)
  {
    primitives(nx, ny, &s->now, s->u, s->v, s->celerity, s->pressure);
    x_fluxes(nx, ny, &s->now, s->u, s->celerity, s->pressure, &s->xflux);
    y_fluxes(nx, ny, &s->now, s->v, s->celerity, s->pressure, &s->yflux);
    update(nx, ny, rx, ry, &s->now, &s->xflux, &s->yflux, &s->next);
  }

  Fields old = s->now;
  s->now = s->next;
  s->next = old;
}

// Rough water, moving to the north-east.
static Solver new_solver(int nx, int ny) {
  Solver s;
  s.grid = (Grid){nx, ny, 1.0f, 1.0f};
  s.now = new_fields(&s.grid);
  s.next = new_fields(&s.grid);
  s.xflux = new_fields(&s.grid);
  s.yflux = new_fields(&s.grid);
  s.u = new_field(&s.grid);
  s.v = new_field(&s.grid);
  s.celerity = new_field(&s.grid);
  s.pressure = new_field(&s.grid);
  fill_random(s.now.h, cell_count(&s.grid));
  fill_random(s.now.hu, cell_count(&s.grid));
  fill_random(s.now.hv, cell_count(&s.grid));
  return s;
}

int main(int argc, char **argv) {
  Solver solver = new_solver(size_argument(argc, argv, 1, 2000), size_argument(argc, argv, 2, 2000));
  const size_t bytes = cell_count(&solver.grid) * sizeof(float);
  result(solver.now.h, bytes);
  result(solver.now.hu, bytes);
  result(solver.now.hv, bytes);
  while (timing()) {
    step(&solver, 0.01f);
    step(&solver, 0.01f);
  }
  return 0;
}
