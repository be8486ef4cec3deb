// Without the word `weave`, a line draws a warning with a fix, and is still carried out.
// RUN: %loopweave "%s" -o "%t.c" -- 2>&1 | FileCheck "%s" --check-prefix=WARNING
// RUN: FileCheck "%s" --input-file="%t.c"

void clear(int n, float *a) {
// WARNING: :[[@LINE+2]]:9: warning: write 'weave' before 'parallel'
// CHECK: {{^ *}}LOOPWEAVE_PRAGMA(omp parallel
#pragma parallel(i)
  for (int i = 0; i < n; i++) a[i] = 0;
}
