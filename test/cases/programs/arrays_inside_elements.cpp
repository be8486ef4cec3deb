// Each element of a table holds an array of its own: a vector, or a pointer that may lead anywhere. In the last calls two
// patches share their memory, and one is also the input.
// fallback
// optimized
// occurs: 4 omp parallel
#include "case.h"

struct Neuron {
  std::vector<float> weights, change;
  float bias, out;
};

struct Patch {
  int level;
  struct {
    float *heat;
  } fields;
};

// begin
static void forward(std::vector<Neuron> &layer, const std::vector<float> &x) {
#pragma weave parallel(i)
  for (size_t i = 0; i < layer.size(); i++) {
    float sum = layer[i].bias;
    for (size_t j = 0; j < x.size(); j++) sum += layer[i].weights[j] * x[j];
    layer[i].out = sum;
  }
}

static void learn(std::vector<Neuron> &layer) {
#pragma weave parallel(i) vectorize(j)
  for (size_t i = 1; i < layer.size(); i++) {
    Neuron &neuron = layer[i];
    for (size_t j = 0; j < neuron.weights.size(); j++) neuron.weights[j] += neuron.change[j] * layer[0].weights[j];
  }
}

static void warm(int patches, int n, const Patch *patch, const float *source) {
#pragma weave reorder(i, p) parallel(i)
  for (int p = 0; p < patches; p++)
    for (int i = 0; i < n; i++) patch[p].fields.heat[i] = patch[p].fields.heat[i] / 2 + source[i] * (float)patch[p].level;
#pragma weave reverse(p) parallel(p)
  for (int p = 0; p < patches; p++) {
    float *row = patch[p].fields.heat + 1;
    for (int i = 0; i < n - 1; i++) row[i] += row[i - 1] / 4;
  }
}
// end

int main() {
  std::vector<Neuron> layer;
  for (int i = 0; i < 30; i++) layer.push_back({floats(40), floats(40), floats(1)[0], 0});
  learn(layer);
  layer[7].weights.resize(35);
  learn(layer);
  forward(layer, floats(35));
  for (const Neuron &neuron : layer) show(neuron.weights), show(&neuron.out, sizeof(float));

  std::vector<float> arena = floats(600);
  for (const int last : {400, 110, 500}) {
    const Patch patch[] = {{1, {&arena[200]}}, {2, {&arena[100]}}, {3, {&arena[last]}}};
    warm(3, 100, patch, &arena[last == 500 ? 199 : 0]);
    show(arena);
  }
}
