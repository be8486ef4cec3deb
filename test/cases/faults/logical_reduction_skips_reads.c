// The original stops reading at the terminator, so the array need not go on.
// refused: reassociate(same)
#include <stdbool.h>

bool is_digits(int most, const char *text) {
  bool same = true;
#pragma weave parallel(i)
  for (int i = 0; i < most; i++) same = same && text[i] >= '0';
  return same;
}
