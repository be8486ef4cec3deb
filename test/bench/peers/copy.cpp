// The bandwidth of memory: each thread copies its share of an array, with memcpy or with streaming stores.
#include "harness.h"
#include "lanes.h"

#include <omp.h>

int main(int argc, char **argv) {
  const long n = size_argument(argc, argv, 1, 16000000);
  float *from = random_floats(n), *to = random_floats(n);
  result(to, sizeof(float) * n);
  while (timing()) {
#pragma omp parallel
    {
      const long first = n * omp_get_thread_num() / omp_get_num_threads();
      const long count = n * (omp_get_thread_num() + 1) / omp_get_num_threads() - first;
#ifdef STREAM
      store(to + first, count, [source = from + first](int i) { return source[i]; });
      finishStores();
#else
      memcpy(to + first, from + first, sizeof(float) * count);
#endif
    }
  }
}
