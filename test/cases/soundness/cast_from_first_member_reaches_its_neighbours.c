// Inheritance in C: a pointer to the first member is cast back to its struct. The store counts for that member alone.
// may-refuse
#include <stdio.h>
struct Base { float x, y; };
struct Body { struct Base base; float mass; };
static void add_mass(struct Base *base, float more) { ((struct Body *)base)->mass += more; }
void shares(int n, const float *in, float *out) {
  struct Body body = {{1, 2}, 0};
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) add_mass(&body.base, in[i]);
    for (int i = 0; i < n; i++) out[i] = in[i] / body.mass;
  }
}
int main(void) {
  float in[4] = {1, 2, 3, 4}, out[4];
  shares(4, in, out);
  for (int i = 0; i < 4; i++) printf("%g ", out[i]);
}
