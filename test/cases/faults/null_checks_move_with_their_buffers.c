// Two buffers from one declaration, each with its null check and its release, are left to the fallback.
// occurs: 0 \b(rise|fall)\s*=\s*[mc]alloc
#include "case.h"
#include <assert.h>
#include <stdlib.h>

// begin
int slopes(int n, const float *in, float *out) {
  float *rise = malloc(n * sizeof *rise), *fall = calloc(n + 1, sizeof(float));
  if (rise == NULL) return 1;
  assert(fall);
  for (int i = 0; i < n; i++) rise[i] = in[i] * 2;
  for (int i = 0; i < n; i++) fall[i] = rise[i] / 3;
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] = rise[i] - fall[i + 1];
  free(rise);
  free(fall);
  return 0;
}
// end

int main(void) {
  float in[19], out[19];
  fill(in, 19);
  printf("%d\n", slopes(19, in, out));
  show(out, sizeof out);
}
