// A range designator evaluates its value once.
// occurs: 1+ io\+\+
#include "case.h"

// begin
int main(void) {
  static float in[100], out[30];
  int next = 0;
  fill(in, 100);
  // begin
#pragma weave split(i, 4)
  for (int i = 0; i < 30; i++) {
    int copies[3] = {[0 ... 2] = next++};
    out[i] = in[next] + copies[1];
  }
  // end
  show(out, sizeof out);
}
// end
