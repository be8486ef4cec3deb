// Inside these constructs the vector's name stands for a copy, or may not be used, and the pointer still leads outside.
// with-openmp
// occurs: 4+ ii\s<\s4
#include "case.h"

// begin
static void in_task(int n) {
  std::vector<float> values(n, 1);
  float *const first = values.data();
#pragma omp task
  {
#pragma weave split(i, 4)
    for (int i = 0; i < n; i++) {
      float *at = first + i;
      at[0] += i;
      at++;
    }
  }
#pragma omp taskwait
  show(values);
}

static void in_copying_team(int n) {
  std::vector<float> values(n, 1);
  float *const first = values.data();
#pragma omp parallel num_threads(1) firstprivate(values)
  {
#pragma weave split(i, 4)
    for (int i = 0; i < n; i++) first[i] += values[n - 1 - i] + i;
  }
  show(values);
}

static void reference_is_copied(int n) {
  float values[32] = {1, 2, 3};
  auto &alias = values;
#pragma omp parallel num_threads(1) firstprivate(alias)
  {
#pragma weave split(i, 4)
    for (int i = 0; i < n; i++) alias[i] += values[n - 1 - i] + i;
    show(alias, sizeof alias);
  }
  show(values, sizeof values);
}

static void name_is_not_shared(int n) {
  std::vector<float> values(n, 1);
  float *const first = values.data();
#pragma omp parallel num_threads(1) default(none) shared(first, n)
  {
#pragma weave split(i, 4)
    for (int i = 0; i < n; i++) first[i] += i;
  }
  show(values);
}
// end

int main() {
  for (const auto kernel : {in_task, in_copying_team, reference_is_copied, name_is_not_shared}) kernel(30);
}
