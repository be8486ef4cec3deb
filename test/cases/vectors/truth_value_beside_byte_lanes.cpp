// A truth value that is the same in all lanes is added to bytes, in a form that g++ takes too.
// optimized
// occurs: 1+ loopweave_splat_[iu]8x
#include "case.h"

// begin
static void count(int n, int flag, const unsigned char *__restrict a, unsigned char *__restrict out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++)
    if (a[i] > 40) out[i] = (unsigned char)(((a[i + 1] != a[i]) ? 1 : 0) + !(unsigned char)flag);
}
// end

int main() {
  unsigned char a[101], out[100] = {};
  for (int i = 0; i < 101; i++) a[i] = (unsigned char)(i / 2 * 37);
  for (const int flag : {0, 3, 256}) count(100, flag, a, out), show(out, sizeof out);
}
