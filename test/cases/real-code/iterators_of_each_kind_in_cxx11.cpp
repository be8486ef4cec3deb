// One template serves pointers, iterators and reverse iterators, in a standard that has no `if constexpr`.
// std: c++11
// trace: (badc)+
#include "case.h"

template <class Input, class Output> void twice(Input first, Input last, Output out) {
  int tag = 'a';
  #pragma weave split(first, 2) as(pair, half) reverse(half)
  for (; first != last; ++first, ++out) *out = probe(tag++, *first * 2);
}

int main() {
  std::vector<float> in = floats(4), out(4);
  twice(in.begin(), in.end(), out.begin()), show(out);
  twice(in.rbegin(), in.rend(), out.data()), show(out);
  twice(in.data(), in.data() + 4, out.rbegin()), show(out);
}
