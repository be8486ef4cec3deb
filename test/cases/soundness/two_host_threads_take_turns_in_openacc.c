// Two host threads each offload a band. The bands read a few of the same elements, which is no race.
// args: --offload=openacc
// occurs: 1 acc\s+parallel
// occurs: 2 loopweave_(await|end)_turn
#include "case.h"

// begin
void smooth(int n, const float *restrict in, float *restrict out) {
  #pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = in[i] + in[i + 1] + in[i + 2];
}
// end

float in[40002], out[40000];

int main(void) {
  fill(in, 40002);
  #pragma omp parallel for num_threads(2)
  for (int band = 0; band < 2; band++)
    for (int round = 0; round < 300; round++) smooth(20000, in + band * 20000, out + band * 20000);
  show(out, sizeof out);
}
