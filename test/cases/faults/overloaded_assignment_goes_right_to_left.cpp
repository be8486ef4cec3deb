// refused: data
#include "case.h"

struct Pair {
  float a, b;
};

static void copies(int n, Pair *data) {
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    int k = i;
    // The right side runs first, so this stores to the element that the next iteration reads.
    data[k] = data[k++];
  }
}

int main() {
  Pair data[41];
  fill(&data[0].a, 82);
  copies(40, data);
  show(data, sizeof data);
}
