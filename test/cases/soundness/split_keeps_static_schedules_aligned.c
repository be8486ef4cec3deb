// Two static loops of one length give each thread the same iterations, which is what makes the first one's nowait safe.
// refused: split static
#include "case.h"
extern int usleep(unsigned);

int a[100], b[100];

int main(void) {
  #pragma omp parallel num_threads(4)
  {
    #pragma omp for schedule(static) nowait
    for (int i = 0; i < 100; i++) {
      if (i == 0 || i == 50) usleep(100000);
      a[i] = 1;
    }
    #pragma weave split(i, 16)
    #pragma omp for schedule(static)
    for (int i = 0; i < 100; i++) b[i] = a[i];
  }
  show(b, sizeof b);
}
