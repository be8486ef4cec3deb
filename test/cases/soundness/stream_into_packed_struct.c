// The elements are not aligned to their size, so no number of them leads to a 16-byte boundary.
// occurs: 1+ loopweave_stream_line
#include "case.h"

struct __attribute__((packed)) File { char magic[2]; int pixels[1000]; };

// begin
void encode(struct File *file, const float *in) {
  #pragma weave vectorize(i) stream(pixels)
  for (int i = 0; i < 1000; i++) file->pixels[i] = in[i] * 100;
}
// end

static _Alignas(64) struct File file;
static float in[1000];

int main(void) {
  fill(in, 1000);
  encode(&file, in);
  show(&file, sizeof file);
}
