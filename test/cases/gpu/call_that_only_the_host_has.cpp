// The device has no code for a function whose body is elsewhere.
// refused: gpu lookup
__attribute__((const)) float lookup(float);

void apply(int n, float *a) {
#pragma weave gpu
  for (int i = 0; i < n; i++) a[i] = lookup(a[i]);
}

int main() {}
