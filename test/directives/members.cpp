// The members of a struct that get no partial results.
// RUN: not %loopweave check %s -- -fopenmp 2>&1 | FileCheck %s --implicit-check-not=error:

struct Body {
  float place, pull;
  int count;
};

void unpermitted(int n, Body *body) {
  // CHECK: :[[@LINE+2]]:{{.*}} error: parallel(i) would change the order of the reduction into body
  // CHECK: note: reassociate(body) permits that
#pragma weave parallel(i)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) body[j].pull += i;
}

void signedSum(int n, Body *body) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: parallel(i) would change the order of the reduction into body
#pragma weave parallel(i) reassociate(body)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) body[j].count += i;
}

static void attract(Body &body, float to) { body.pull += to - body.place; }
void readsThroughTheSameSite(int n, Body *body) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: parallel(i) {{.*}} cannot be given partial results
#pragma weave parallel(i) reassociate(body)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) attract(body[j], i);
}

void readsTheSum(int n, Body *body, float *seen) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: parallel(i)
#pragma weave parallel(i) reassociate(body)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) body[j].pull += i;
    seen[i] = body[0].pull;
  }
}

#pragma pack(push, 1)
struct Packed {
  char tag;
  float sum;
  char rest[3];
};
#pragma pack(pop)
void misaligned(int n, Packed *packed) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: parallel(i) would change the order of the reduction into packed
#pragma weave parallel(i) reassociate(packed)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) packed[j].sum += i;
}
