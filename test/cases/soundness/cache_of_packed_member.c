// The copy must not read the member through a pointer that claims its type's alignment.
// occurs: 1+ data_cache
#include "case.h"

struct __attribute__((packed)) File { char tag; double data[8]; };

// begin
void run(const struct File *in, double *out) {
#pragma weave split(i, 4) cache(data, io)
  for (int i = 0; i < 8; i++) out[i] = in->data[i] * 2;
}
// end

int main(void) {
  static _Alignas(16) struct File file = {0, {1, 2, 3, 4, 5, 6, 7, 8}};
  double out[8];
  run(&file, out);
  show(out, sizeof out);
}
