// A vector that counts from 1. The output must not name the library's insides.
#include "case.h"

struct FromOne : std::vector<float> {
  using std::vector<float>::vector;
  float &operator[](int i) { return std::vector<float>::operator[](i - 1); }
};

void run(int n, FromOne &a) {
  #pragma weave vectorize(i)
  for (int i = 1; i <= n; i++) a[i] = i;
}

int main() {
  FromOne a(20);
  run(20, a);
  show(a.data(), 80);
}
