// Partial sums in a new order would overflow, though the source's never do. Minima and array sums need no permission.
#include "case.h"
#include <algorithm>
#include <climits>

int alternate(int h, const int *values, int *columns, int *rows) {
  int total = 0, least = INT_MAX;
#pragma weave reorder(x, y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < 2; x++) total += values[y * 2 + x];
#pragma weave parallel(x) vectorize(y)
  for (int x = 0; x < 2; x++)
    for (int y = 0; y < h; y++) least = std::min(least, values[y * 2 + x]);
#pragma weave vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < 2; x++) rows[y] += values[y * 2 + x];
#pragma weave parallel(y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < 2; x++) columns[x] ^= values[y * 2 + x] + y;
  return total ^ least;
}

int main() {
  for (int h : {0, 1, 9}) {
    std::vector<int> values, columns(2, 5), rows(h, 1);
    for (int y = 0; y < h; y++) values.insert(values.end(), {2000000000, y - 2000000000});
    printf("%d\n", alternate(h, values.data(), columns.data(), rows.data()));
    show(columns), show(rows);
  }
}
