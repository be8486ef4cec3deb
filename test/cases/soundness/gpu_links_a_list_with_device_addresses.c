// A kernel stores the addresses of elements of the array that it writes.
// refused: gpu address
#include <stdio.h>
typedef struct Node { struct Node *next; int value; } Node;
int main(void) {
  Node pool[9];
#pragma weave gpu
  for (int i = 0; i < 8; i++) {
    pool[i].next = &pool[i + 1];
    pool[i].value = i;
  }
  for (int i = 0; i < 8; i++) printf("%d\n", pool[i].next == &pool[i + 1]);
}
