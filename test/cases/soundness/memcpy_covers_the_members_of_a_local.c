// memcpy(&s->x, ..., sizeof *s) also writes s->y. The model gives the run to x alone. The struct is a local.
// may-refuse
#include <stdio.h>
#include <string.h>
struct Point { float x, y; };
void last_y(int n, struct Point *given, const float *in, float *out) {
  struct Point own = *given, *s = &own;
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) memcpy(&s->x, in + 2 * i, sizeof *s);
    for (int i = 0; i < n; i++) out[i] = s->y;
  }
}
int main(void) {
  struct Point s = {0, 0};
  float in[8] = {1, 2, 3, 4, 5, 6, 7, 8}, out[4];
  last_y(4, &s, in, out);
  for (int i = 0; i < 4; i++) printf("%g ", out[i]);
}
