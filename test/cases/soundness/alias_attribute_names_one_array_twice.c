// `old_name` is `samples`, so the loop keeps its order.
// may-refuse
// fallback
#include "case.h"

float samples[40];
extern float old_name[40] __attribute__((alias("samples")));

int main(void) {
#pragma weave reverse(i)
  for (int i = 0; i < 39; i++) samples[i + 1] = old_name[i] + 1;
  show(samples, sizeof samples);
}
