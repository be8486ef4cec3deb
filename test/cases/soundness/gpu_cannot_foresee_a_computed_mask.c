// Nothing tells how much of `extra` exists before the device has worked out the condition.
// refused: gpu extra exists level resident
void add(int n, float *restrict level, const float *extra, float *restrict out) {
#pragma weave gpu
  {
    for (int i = 0; i < n; i++) level[i] -= 1;
    for (int i = 0; i < n; i++) {
      const float excess = level[i] * 2;
      if (excess > 0) out[i] += extra[i];
    }
  }
}

int main(void) {}
