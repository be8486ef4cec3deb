// Each temporary is declared just before its stage, and one of the declarations is needed after the region.
// trace: (A{4}B{4}C{4}){3}
// occurs: 0 vector
#include "case.h"

// begin
int chain(int n, const float *in, float *out) {
  std::vector<float> first(n);
  for (int i = 0; i < n; i++) first[i] = probe('A', in[i] * 2);
  const int line = __LINE__;
  const float gain = 0.3f * n;
  std::vector<float> second(n);
  for (int i = 0; i < n; i++) second[i] = probe('B', first[i] * gain);
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] = probe('C', second[i] + line);
  return line;
}
// end

int main() {
  auto in = floats(12), out = floats(12);
  printf("%d\n", chain(12, in.data(), out.data()));
  show(out);
}
