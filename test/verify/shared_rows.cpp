// Threads of the program that each work on their own columns of one table do not restore each other's elements.
// RUN: %loopweave --verify %s -o %t.cpp && %clangxx -fopenmp %t.cpp -o %t && %t 2>&1 | FileCheck %s
// CHECK: 400 of 400 calls compared, 0 differed
#include <vector>

static void bump(std::vector<std::vector<int>> &table, int first, int last) {
#pragma weave reorder(y, x)
  for (int x = first; x < last; x++)
    for (int y = 0; y < 64; y++) table[y][x] += 1;
}

int main() {
  std::vector<std::vector<int>> table(64, std::vector<int>(64));
#pragma omp parallel for num_threads(4)
  for (int part = 0; part < 4; part++)
    for (int round = 0; round < 100; round++) bump(table, 16 * part, 16 * part + 16);
  for (const std::vector<int> &row : table)
    for (const int value : row)
      if (value != 100) return 1;
}
