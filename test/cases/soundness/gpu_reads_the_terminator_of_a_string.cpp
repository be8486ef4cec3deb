// text[text.size()] is a valid read of a std::string, one element past its size.
#include <cstdio>
#include <string>

static void pick(const std::string &text, const int *at, int *out, int n) {
#pragma weave gpu
  for (int i = 0; i < n; i++)
    out[i] = text[at[i]] + 1;
}

int main() {
  std::string text(40, 'a');
  int at[4] = {0, 40, 3, 40}, out[4];
  pick(text, at, out, 4);
  std::printf("%d %d %d %d\n", out[0], out[1], out[2], out[3]);
}
