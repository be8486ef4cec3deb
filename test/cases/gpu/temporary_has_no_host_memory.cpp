// A temporary between two kernels is neither built nor filled on the host. It may be empty.
// args: --offload=openacc
// occurs: 1 create\(tmp_(ring|tile)\[0:tmp_size_?\]\)
// occurs: 2 present\(.*tmp_(ring|tile)\[0:tmp_size_?\]
// occurs: 0 tmp\.data\(\)
#include "case.h"

#include <vector>

// begin
static void mirror(int n, const float *in, float *out) {
  std::vector<float> tmp(n);
#pragma weave gpu
  {
    for (int i = 1; i < n; i++) tmp[i] = in[i] * 2;
    for (int i = 0; i < n; i++) out[i] = tmp[n - 1 - i] + 1;
  }
}
// end

int main() {
  static float in[2000], out[2000];
  fill(in, 2000);
  for (const int n : {0, 1, 7, 2000}) {
    mirror(n, in, out);
    show(out, sizeof out);
  }
}
