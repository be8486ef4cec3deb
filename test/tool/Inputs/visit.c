#include <stdio.h>

int visit(int i, int j) { return printf("%d%d ", i, j); }
