// Another library's `forward`, from a system header, is not std::forward: it writes its row.
// refused: reverse table
#include "case.h"
# 1 "signal.h" 1 3
namespace dsp {
inline void forward(float *row, int n) {
  for (int k = 1; k < n; k++) row[k] += row[k - 1];
}
}
# 11 "library_function_with_a_standard_name.cpp" 2

float table[5][4];

int main() {
  fill(&table[0][0], 20);
  #pragma weave reverse(i)
  for (int i = 1; i < 5; i++) {
    dsp::forward(table[i], 4);
    table[i - 1][0] = 1;
    dsp::forward(table[i - 1], 4);
  }
  show(table, sizeof table);
}
