// Nothing tells which nodes exist.
// refused: next
struct Node {
  Node *next;
  float value;
};

void pull(int n, const int *at, Node *nodes) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++) {
    const int other = at[i];
    if (other < n) nodes[i].value += nodes[other].next->value;
  }
}
