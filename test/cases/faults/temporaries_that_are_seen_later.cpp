// Each of these arrays is read after its region in some way that is easy to miss, so none may shrink.
#include "case.h"

float through_pointer(int n, float *out) {
  std::vector<float> tmp(n);
  const float *view = tmp.data();
  for (int i = 0; i < n; i++) tmp[i] = 0.3f * i;
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] += tmp[i];
  return view[1];
}

float through_lambda(int n, float *out) {
  std::vector<float> tmp(n);
  auto peek = [&] { return tmp[1]; };
  for (int i = 0; i < n; i++) tmp[i] = 0.4f * i;
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] += tmp[i];
  return peek();
}

float at_top_of_next_pass(int n, float *out) {
  std::vector<float> tmp(n);
  float seen = 0;
  for (int pass = 0; pass < 3; pass++) {
    seen += tmp[1];
    for (int i = 0; i < n; i++) tmp[i] = 0.5f * i + pass;
    #pragma split(i, 4) compute_at(io)
    for (int i = 0; i < n; i++) out[i] += tmp[i];
  }
  return seen;
}

float by_region_in_next_pass(int n, float *out) {
  std::vector<float> tmp(n);
  for (int pass = 0; pass < 3; pass++) {
    for (int i = 0; i < n; i++) tmp[i] += 0.6f * i;
    #pragma split(i, 4) compute_at(io)
    for (int i = 0; i < n; i++) out[i] += tmp[i];
  }
  return 0;
}

float after_goto(int n, float *out) {
  std::vector<float> tmp(n);
  float seen = 0;
  int pass = 0;
again:
  seen += tmp[1];
  for (int i = 0; i < n; i++) tmp[i] = 0.7f * i + pass;
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] += tmp[i];
  if (++pass < 3) goto again;
  return seen;
}

float by_second_region(int n, float *out) {
  std::vector<float> tmp(n);
  for (int i = 0; i < n; i++) tmp[i] = 0.8f * i;
  #pragma split(i, 4) compute_at(io)
  for (int i = 0; i < n; i++) out[i] += tmp[i];
  #pragma split(i, 2)
  for (int i = 0; i < n; i++) out[i] *= tmp[i];
  return 0;
}

int main() {
  for (auto kernel :
       {through_pointer, through_lambda, at_top_of_next_pass, by_region_in_next_pass, after_goto, by_second_region}) {
    auto out = floats(19);
    printf("%a\n", kernel(19, out.data()));
    show(out);
  }
}
