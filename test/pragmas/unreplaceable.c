// Regions whose text cannot be replaced as a whole.
// RUN: not %loopweave check "%s" -- -std=c99 -pedantic-errors 2>&1 | FileCheck "%s" --implicit-check-not=error:

#define CLEAR _Pragma("weave split(i, 4)") for (int i = 0; i < n; i++) a[i] = 0;

void made_by_macro(int n, float *a) {
  // CHECK: :[[@LINE+1]]:3: error: this macro expands to both a pragma and code
  CLEAR
}

void size_is_variable(int n, float *a) {
// CHECK: :[[@LINE+1]]:25: error: the size 'n' in unroll(i, n) is not an integer constant
#pragma weave unroll(i, n)
  for (int i = 0; i < n; i++) a[i] = 1;
}

void defines_macro(int n, float *a) {
#pragma split(i, 2)
  for (int i = 0; i < n; i++) {
// CHECK: :[[@LINE+1]]:1: error: #define cannot stand inside a region
#define ONE 1
    a[i] = ONE;
  }
}

void half_a_conditional(int n, float *a, float *b) {
  for (int i = 0; i < n; i++) a[i] = 1;
// CHECK: :[[@LINE+1]]:1: error: only a part of this conditional lies inside the region
#if 1
#pragma compute_at(i)
  for (int i = 0; i < n; i++) b[i] = a[i];
#endif
}

float declared_between_stages(int n, float *a, float *b) {
  for (int i = 0; i < n; i++) a[i] = 1;
  // CHECK: :[[@LINE+1]]:9: error: 'first' is declared between the stages of a region and lives on after them
  float first = a[0];
#pragma compute_at(i)
  for (int i = 0; i < n; i++) b[i] = a[i];
  return first;
}

void entered_in_the_middle(int n, float *a, float *b) {
  if (n == 3) goto second;
  for (int i = 0; i < n; i++) a[i] = 1;
// CHECK: :[[@LINE+1]]:1: error: control can enter the middle of the region at this label
second:
#pragma compute_at(i)
  for (int i = 0; i < n; i++) b[i] = a[i];
}
