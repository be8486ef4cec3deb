// The bits that the second store leaves in the union stay as they are.
#include "case.h"

union Slot {
  float weight;
  unsigned tag;
};

static void weigh(int n, const float *restrict a, union Slot *restrict slots, float *restrict out) {
#pragma weave split(i, 4)
  {
    for (int i = 0; i < n; i++)
      if (a[i] > -5) {
        slots[i].weight = 0.3f;
        if (a[i] > 0) slots[i].tag = 0x7f800001;
      }
    for (int i = 0; i < n; i++)
      if (a[i] <= 0) out[i] = slots[i].weight * 0.7f + a[i];
  }
}

int main(void) {
  static float a[41], out[41];
  static union Slot slots[41];
  fill(a, 41);
  weigh(41, a, slots, out);
  show(slots, sizeof slots);
  show(out, sizeof out);
}
