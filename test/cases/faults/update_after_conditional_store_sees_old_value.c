// An update that follows a conditional store reads the old value: in a row's scalar, in a temporary and on a device.
// occurs: 1+ tmp_(ring|tile)\[
#include "case.h"
#include <stdlib.h>

// begin
void scan_rows(int h, int w, const float *in, float *out) {
#pragma weave parallel(y)
  for (int y = 0; y < h; y++) {
    float sum = 0;
    for (int x = 0; x < w; x++) {
      if (in[y * w + x] > 0.5f) sum = 0;
      sum += in[y * w + x];
      out[y * w + x] = sum;
    }
  }
}

void staged(int n, const float *in, float *out) {
  float *tmp = calloc(n, sizeof *tmp);
#pragma compute_at(out.io)
  for (int i = 0; i < n; i++) {
    if (in[i] > 0) tmp[i] = 2;
    tmp[i] += in[i];
  }
#pragma split(i, 4)
  for (int i = 0; i < n; i++) out[i] = tmp[i];
  free(tmp);
}

void offloaded(int n, const float *in, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    if (in[i] > 0) out[i] = 2;
    out[i] += in[i];
  }
}
// end

int main(void) {
  float in[60], out[60];
  fill(in, 60);
  scan_rows(5, 12, in, out), show(out, sizeof out);
  staged(60, in, out), show(out, sizeof out);
  offloaded(60, in, out), show(out, sizeof out);
}
