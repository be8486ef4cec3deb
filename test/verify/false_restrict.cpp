// A false restrict makes the two runs differ. The program goes on with the original's results, and fails at exit.
// RUN: %loopweave --verify %s -o %t.cpp && %clangxx -Wall -Wextra -Werror %t.cpp -o %t
// RUN: not %t > %t.out 2> %t.err && FileCheck %s < %t.err && grep -x 'last: 8' %t.out
#include <cstdio>
#include <vector>

template <class T> void step(int n, const T *__restrict in, T *__restrict out) {
  // CHECK: false_restrict.cpp:[[#@LINE+2]]: loopweave: results differ: out[1] is 1 with the schedule and 2 in the original
  // CHECK: false_restrict.cpp:[[#@LINE+1]]: loopweave: 2 of 2 calls compared, 1 differed
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) out[i] = in[i] + 1;
}

int main() {
  std::vector<float> a(8), b(8);
  step(8, a.data(), b.data());
  std::vector<int> both(9);
  step(8, both.data(), both.data() + 1);
  std::printf("last: %d\n", both[8]);
}
