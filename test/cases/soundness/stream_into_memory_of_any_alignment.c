// Whole lines and single elements go to arrays that start at an odd address.
// occurs: 2 loopweave_stream_line
// occurs: 1 loopweave_stream_words
// optimized
#include "case.h"

typedef double loose __attribute__((aligned(1)));
#pragma pack(push, 1)
struct Record { char tag; float values[300]; double sums[300]; };
#pragma pack(pop)

// begin
void by_typedef(int n, const float *in, loose *out) {
#pragma weave vectorize(i) stream(out)
  for (int i = 0; i < n; i++) out[i] = in[i] * 3;
}

void by_lines(int n, const float *in, struct Record *record) {
#pragma weave vectorize(i) stream(values)
  for (int i = 0; i < n; i++) record->values[i] = in[i] + 1;
}

void by_elements(int n, const float *in, struct Record *record) {
#pragma weave stream(sums)
  for (int i = 0; i < n; i++) record->sums[i] = in[i] - 1;
}
// end

static _Alignas(64) struct Record record;
static _Alignas(64) char bytes[2500];
static float in[300];

int main(void) {
  fill(in, 300);
  for (int offset = 0; offset < 9; offset++) by_typedef(300, in, (loose *)(bytes + offset)), show(bytes, sizeof bytes);
  by_lines(300, in, &record);
  by_elements(300, in, &record);
  show(&record, sizeof record);
}
