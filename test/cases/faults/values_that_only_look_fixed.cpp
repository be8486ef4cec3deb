// Each kernel has a value that a first look would take for another: a bound, an argument, a length or a row.
// fallback
#include "case.h"
#include <span>

struct Window {
  mutable int width = 2;
  void grow() const { width++; }
};

static void bump(const int &value) { const_cast<int &>(value)++; }

void changed_while_const(int *out) {
  Window window;
  int height = 2;
  window.grow(), bump(height);
  #pragma weave reorder(x, y)
  for (int y = 0; y < height; y++)
    for (int x = 0; x < window.width; x++) out[y * 4 + x] += y + 1;
}

namespace tuning {
const int gain = 3;
static void amplify(int n, int *values, int by = gain + 1) {
  for (int i = 0; i < n; i++) values[i] *= by;
}
} // namespace tuning

void default_argument(int n, int *out) {
  const int gain = 7;
  #pragma weave fuse
  {
    tuning::amplify(n, out);
    tuning::amplify(n, out, gain);
  }
}

void part_of_a_row(std::vector<std::vector<int>> &rows, const std::vector<int> &lengths) {
  #pragma weave split(k, 2)
  for (size_t y = 0; y < rows.size(); y++) {
    for (int &cell : std::span<int>(rows[y].data(), lengths[y])) cell += 1;
    // Only a bolder reading of the region gets at this loop.
    if (lengths[y] > 1)
      for (int k = 0; k < 3; k++) rows[y][k] *= 2;
  }
}

static int negate(int n, int *values) {
  for (int k = 0; k < n; k++) values[k] = -values[k];
  return 1;
}

struct Sink {
  int *total;
  Sink &operator<<(int value) { return *total += value, *this; }
};

void read_before_a_call(int n, int *values) {
  Sink sink{values + 15};
  #pragma weave split(i, 2)
  {
    for (int i = 0; i < n; i++) values[i] += 1;
    sink << values[0] << negate(n, values);
  }
}

void size_that_is_never_converted(int h, float width, int *out) {
  #pragma weave reorder(x, y)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < (int)width; x++) out[y * 4 + x] += 1;
}

void row_taken_before_a_swap(int n, int **rows, int *out) {
  int *first = rows[0];
  rows[0] = rows[1], rows[1] = first;
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) first[i] += i;
    for (int i = 0; i < n; i++) out[i] = rows[1][i + 1];
  }
}

int main() {
  for (int n : {0, 1, 11}) {
    auto values = ints(16);
    changed_while_const(values.data()), show(values);
    default_argument(n, values.data()), show(values);
    read_before_a_call(n, values.data()), show(values);
    size_that_is_never_converted(n % 4, n ? 3.5f : 1e30f, values.data()), show(values);
    auto upper = ints(16), lower = ints(16);
    int *table[] = {upper.data(), lower.data()};
    row_taken_before_a_swap(n, table, values.data()), show(values);
    std::vector<std::vector<int>> rows(n, ints(4));
    part_of_a_row(rows, ints(n, 4));
    for (const auto &row : rows) show(row);
  }
}
