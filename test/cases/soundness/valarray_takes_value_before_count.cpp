// A valarray's constructor takes the value first and the count second.
// refused: reverse out
#include <valarray>
#include <cstdio>
int out[32];
int main() {
  #pragma weave reverse(i)
  for (int i = 0; i < 3; i++) {
    std::valarray<int> v(0, 8);   // (value, count)
    out[i + 1 + v.size()] = out[i + 8] + 1;
  }
  for (int k = 8; k < 12; k++) std::printf("%d ", out[k]);
}
