// The loops read `t[0][2]` and `t[1][0]`, so the guard must not read `t[1][2]`, past the end of a short table.
// may-refuse
#include "case.h"

static void pick(int n, const int *group, const int *member, float ***t, float *out) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) out[i] = t[group[i]][member[i]][0];
}

int main(void) {
  static float data[4] = {1, 2, 3, 4}, out[2];
  float *three[] = {data, data + 1, data + 2}, *one[] = {data + 3};
  float **t[] = {three, one};
  const int group[] = {0, 1}, member[] = {2, 0};
  pick(2, group, member, t, out);
  show(out, sizeof out);
}
