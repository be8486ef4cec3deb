// An element that moves, or is reached through a pointer of ours, stays const, or an lvalue, or a value.
// occurs: 1+ static_cast<const int &>
#include "case.h"

static int pick(const int &x) { return x; }
static int pick(int &x) { return x / 2; }
static int pick(int &&x) { return x / 3; }
static int at(const std::vector<int> &v, int i) { return v[i]; }

// begin
void of_const_vector(int n, const std::vector<int> &in, int *out) {
#pragma weave split(i, 4) vectorize(ii)
  for (int i = 0; i < n; i++) out[i] = pick(in[i]) + pick(at(in, i));
}

void of_unwritten_border(int n, const int *in, int *out) {
  std::vector<int> t(n + 1, 60);
#pragma weave compute_at(out.i)
  for (int i = 1; i <= n; i++) t[i] = in[i - 1];
  for (int i = 0; i < n; i++) out[i] = pick(t[i]) + pick(t[i + 1]);
}
// end

int main() {
  auto in = ints(21), out = ints(21);
  of_const_vector(21, in, out.data());
  show(out);
  of_unwritten_border(21, in.data(), out.data());
  show(out);
}
