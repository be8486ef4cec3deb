// Each of these would not compile once rewritten, or has no loop that the model can reach, and is refused by name.
// refused: constexpr operator* critical goto
constexpr int last_multiple(int step) {
  int table[8] = {};
  #pragma weave vectorize(i)
  for (int i = 0; i < 8; i++) table[i] = i * step;
  return table[7];
}

struct Length {
  float metres;
};

namespace units {
inline float operator*(Length length, float factor) { return length.metres * factor; }
inline void stretch(int n, float *values) {
  for (int i = 0; i < n; i++) values[i] = Length{values[i]} * 2;
}
} // namespace units

void operator_out_of_sight(int n, float *values) {
  #pragma weave split(i, 4)
  { units::stretch(n, values); }
}

void team_inside(int n, float *values) {
  #pragma weave split(i, 4)
  {
    #pragma omp parallel
    {
      #pragma omp critical
      for (int i = 0; i < n; i++) values[i] += 1;
    }
  }
}

void jump_back(int n, int *values) {
  #pragma weave split(i, 4)
  for (int i = 0; i < n; i++) {
  again:
    if (--values[i] > 0) goto again;
  }
}
