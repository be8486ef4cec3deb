// A pragma on a function warns too if it offloads only some of the loops.
// RUN: %loopweave %s -o %t.c -- -fopenmp 2>&1 | FileCheck %s
// RUN: grep -c 'omp target teams' %t.c
// CHECK: warning: auto gpu offloads only parts of these loops

#pragma weave auto gpu
void step(int n, float *a, const float *b) {
  for (int i = 0; i < n; i++) a[i] += b[i];
  __asm__ volatile("" ::: "memory");
  for (int i = 0; i < n; i++) a[i] *= b[i];
}
