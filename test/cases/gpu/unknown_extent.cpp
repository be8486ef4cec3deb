// The loops work out the subscripts, so nothing tells how much of the table to copy.
// refused: gpu table resident
void gather(int n, int *index, const float *table, float *__restrict out) {
#pragma weave gpu
  {
    for (int i = 0; i < n; i++) index[i] *= 2;
    for (int i = 0; i < n; i++) out[i] = table[index[i]];
  }
}

int main() {}
