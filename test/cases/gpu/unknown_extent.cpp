// Nothing tells how much of the table to copy.
// refused: gpu table resident
void gather(int n, const int *index, const float *table, float *__restrict out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = table[index[i]];
}

int main() {}
