// A unique_ptr's own deleter runs in each iteration, and its effects keep their order.
// refused: reverse destructor
#include <memory>
#include <cstdio>
int order[4], used;
struct Note { void operator()(int *p) const { order[used++] = *p; } };
int a[4] = {1, 2, 3, 4}, b[4];
int main() {
  #pragma weave reverse(i)
  for (int i = 0; i < 4; i++) { std::unique_ptr<int, Note> p(&a[i]); b[i] = *p; }
  for (int c : order) std::printf("%d ", c);
}
