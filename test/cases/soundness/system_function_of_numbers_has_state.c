// A function from a system header that takes and returns only numbers may still have state, as random generators do.
// refused: reorder draw_normal
#include "case.h"
# 1 "draws.h" 1 3
double draw_normal(double mean, double spread) __asm__("next_draw");
# 7 "system_function_of_numbers_has_state.c" 2

double next_draw(double mean, double spread) { return mean + spread * (next_random() % 100); }

double table[3][3];

int main(void) {
  #pragma weave reorder(j, i)
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) table[i][j] = draw_normal(0, 1);
  show(table, sizeof table);
}
