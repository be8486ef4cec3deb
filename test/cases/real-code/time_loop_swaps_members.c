// Pointers in a struct, whole structs and global pointers are swapped by assignments, in the loop or in a helper.
// trace: a+b+a.*
#include "case.h"

struct Plate {
  int n;
  float *now, *next;
};

static float around(const struct Plate *plate, int i) { return plate->now[i - 1] + plate->now[i + 1]; }

void members(int steps, struct Plate *plate) {
  #pragma weave skew(t, i) tile(t, i, 2, 4)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < plate->n - 1; i++) plate->next[i] = probe('a' + t, around(plate, i)) / 2;
    float *old = plate->now;
    plate->now = plate->next;
    plate->next = old;
  }
}

typedef struct {
  int rows, pitch;
  float *cells;
} Field;

#define AT(field, y, x) (field)->cells[(y) * (field)->pitch + (x)]

static void swap_fields(Field *a, Field *b) {
  const Field old = *a;
  *a = *b;
  *b = old;
}

void structs(int steps, Field *a, Field *b) {
  #pragma weave skew(t, y) tile(t, y, 3, 2) wavefront(to, yo)
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < a->rows - 1; y++)
      for (int x = 0; x < a->pitch; x++) AT(b, y, x) = AT(a, y - 1, x) - AT(a, y + 1, x) / 3;
    swap_fields(a, b);
  }
}

static float *past, *present, *future;

void globals(int steps, int n) {
  float *spare;
  #pragma weave parallel(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) future[i] = present[i - 1] + present[i + 1] - past[i];
    spare = past, past = present, present = future, future = spare;
  }
}

int main(void) {
  enum { Most = 65 };
  static float cells[3][Most];
  const int counts[] = {4, 5, 1, 0, -1, 3};
  for (int run = 0; run < 18; run++) {
    const int steps = counts[run % 6], n = 13 - run / 6 * 6;
    for (int i = 0; i < 3; i++) fill(cells[i], Most);
    struct Plate plate = {n, cells[0], cells[1]};
    members(steps, &plate);
    Field a = {n, 5, cells[1]}, b = {n, 5, cells[2]};
    structs(steps, &a, &b);
    past = cells[0], present = cells[1], future = cells[2];
    globals(steps, n);
    show(cells, sizeof cells);
    printf("%d %d %d %d %d\n", plate.now == cells[0], plate.next == cells[0], a.cells == cells[1], past == cells[0],
           future == cells[0]);
  }
  members(0, NULL);
}
