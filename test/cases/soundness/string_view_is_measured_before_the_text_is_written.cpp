// The constructor of string_view reads the text for its length, so it cannot move before the stage that writes the text.
// may-refuse
#include <cstdio>
#include <string_view>

static void encode(int n, const int *digits, int *out) {
  char text[64] = "";
#pragma weave compute_at(out.i)
  for (int i = 0; i < n; i++)
    text[i] = char('0' + digits[i]);
  std::string_view view(text);
  for (int i = 0; i < n; i++)
    out[i] = text[i] + int(view.size());
}

int main() {
  int digits[8] = {1, 2, 3, 4, 5, 6, 7, 8}, out[8];
  encode(8, digits, out);
  std::printf("%d %d\n", out[0], out[7]);
}
