// An exception inside the search costs the schedule and not the build, and is not hushed up.
// RUN: %loopweave %s -o %t.c
// RUN: FileCheck %s --check-prefix=OUTPUT < %t.c
// RUN: %loopweave explain %s | FileCheck %s

// OUTPUT: {{^ *}}{ // loopweave: auto leaves these loops as they are
// CHECK: auto gave up on {{.*}}, because of a fault in loopweave: a constant is too large
void add(int n, float *a) {
#pragma weave auto
  for (long i = 0; i < n; i++)
    if (i < 4611686018427387905L - n)
      for (long j = 0; j < 4611686018427387905L; j++) a[j] += i;
}
