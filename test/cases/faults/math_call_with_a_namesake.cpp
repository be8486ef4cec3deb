// `std::tanh` runs lane by lane where the user's own `tanh` hides the global one.
#include "case.h"
#include <cmath>

namespace net {
inline double tanh(double x) { return 1.7159 * std::tanh(x); }

void activate(double *a, int n) {
  #pragma weave vectorize(i)
  for (int i = 0; i < n; i++) a[i] = std::sqrt(tanh(a[i]));
}
} // namespace net

int main() {
  std::vector<double> a(40, 2.5);
  net::activate(a.data(), 40);
  show(a);
}
