#include "walk.h"

int main() {
  int out[4];
  walk(2, out);
}
