// The size of a vector bounds each thread's partial results.
// occurs: 1+ bins_part\[
#include "case.h"

// begin
void histogram(int n, const int *values, std::vector<int> &bins) {
#pragma weave parallel(i)
  for (int i = 0; i < n; i++) bins[values[i]]++;
}
// end

int main() {
  auto values = ints(500, 20);
  std::vector<int> bins(20);
  histogram(500, values.data(), bins);
  show(bins);
}
