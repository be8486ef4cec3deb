// A helper that stays a call gets `begin` as a device address and `end` as the host's.
// refused: gpu address
#include <stdio.h>
typedef struct { float value, length; } Item;
static inline Item item(const float *begin, const float *end, int i) { return (Item){begin[i], end - begin}; }
void scale(int n, const float *begin, const float *end, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    Item each = item(begin, end, i);
    out[i] = each.value / each.length;
  }
}
int main(void) {
  float a[4] = {1, 2, 3, 4}, out[4];
  scale(4, a, a + 4, out);
  for (int i = 0; i < 4; i++) printf("%g\n", out[i]);
}
