// GCC cannot parse a pragma in a lambda in the initializer of a member.
// refused: initializer
#include "case.h"

struct Table {
  std::vector<float> values = [] {
    std::vector<float> t(100);
    #pragma weave parallel(i)
    for (int i = 0; i < 100; i++) t[i] = float(i) / 3;
    return t;
  }();
};

int main() { show(Table().values); }
