// An attribute wraps the `default`, which follows a `break`. The model skips it as dead code.
// may-refuse
#include <cstdio>
void carry(int n, const int *kind, int *a, int *b) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) switch (kind[i]) {
    case 0: b[i] = 1; break;
    [[unlikely]] default: a[i + 1] = a[i] + 1;
    }
}
int main() {
  int kind[4] = {1, 1, 1, 0}, a[5] = {}, b[4] = {};
  carry(4, kind, a, b);
  for (int each : a) std::printf("%d ", each);
}
