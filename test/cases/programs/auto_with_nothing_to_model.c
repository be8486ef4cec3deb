// No part of this loop has a model. That is no error for auto.
// occurs: 0 pragma
#include "case.h"

struct Node {
  struct Node *next;
  float value;
};

// begin
static void halve(struct Node *first) {
#pragma weave auto
  for (struct Node *node = first; node; node = node->next) node->value /= 2;
}
// end

int main(void) {
  struct Node last = {0, 3}, first = {&last, 5};
  halve(&first);
  printf("%g %g\n", first.value, last.value);
}
