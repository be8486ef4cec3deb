// The place of the largest integer in each row is searched on lanes; the first of equal values still wins.
// occurs: 1 loopweave_any_i32
#include "case.h"

// begin
void best_class(int rows, int n, const int *score, int *label) {
  #pragma weave parallel(r) vectorize(k)
  for (int r = 0; r < rows; r++) {
    int best = score[r * n], where = 0;
    for (int k = 1; k < n; k++)
      if (score[r * n + k] > best) {
        best = score[r * n + k];
        where = k;
      }
    label[r] = where;
  }
}
// end

int main() {
  for (int n : {1, 5, 100}) {
    auto score = ints(13 * n, 20), label = ints(13);
    best_class(13, n, score.data(), label.data());
    show(label);
  }
}
