// Destructors reach locals through a lambda, and through a pointer that is set after the constructor.
// may-refuse
#include <cstdio>

template <class Action> struct Finally {
  Action action;
  ~Finally() { action(); }
};

struct Counter {
  int *count = nullptr;
  ~Counter() { ++*count; }
};

static int number(int n, int *out) {
  int done = 0, seen = 0;
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++) {
    const auto step = [&] { done += 2; };
    Finally<decltype(step)> last{step};
    Counter counter;
    counter.count = &seen;
    out[i] = done * 100 + seen;
  }
  return done + seen;
}

int main() {
  int out[8];
  const int total = number(8, out);
  std::printf("%d %d %d\n", total, out[1], out[7]);
}
