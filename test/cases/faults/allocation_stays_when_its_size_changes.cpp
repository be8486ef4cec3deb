// A declaration may move into the fallback only if its size, its fill value and its names mean the same there.
// fallback
#include "case.h"

void size_changes(int n, const float *in, float *out) {
  std::vector<float> tmp(n);
  const int count = n;
  n = 0;
  for (int i = 0; i < count; i++) tmp[i] = in[i];
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < count; i++) out[i] = tmp[i] + n;
}

void fill_changes(int n, const float *in, float *out) {
  float border = 2;
  std::vector<float> tmp(n + 1, border);
  border = 5;
  for (int i = 0; i < n; i++) tmp[i] = in[i] * border;
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] = tmp[i] + tmp[i + 1];
}

void size_is_hidden(int n, const float *in, float *out) {
  const int count = n;
  std::vector<float> tmp(n);
  {
    const int n = 1;
    for (int i = 0; i < count; i++) tmp[i] = in[i];
    #pragma split(i, 4) compute_at(io)
    for (int i = 0; i < count; i++) out[i] = tmp[i] + n;
  }
}

int main() {
  for (auto kernel : {size_changes, fill_changes, size_is_hidden})
    for (int offset : {1, 20}) {
      auto data = floats(40);
      kernel(19, data.data(), data.data() + offset);
      show(data);
    }
}
