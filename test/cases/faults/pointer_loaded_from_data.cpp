// Nothing tells where the next node lies.
// refused: next
struct Node {
  Node *next;
  float value;
};

void pull(int n, const int *at, Node *nodes) {
  #pragma weave parallel(i)
  for (int i = 0; i < n; i++) nodes[i].value += nodes[at[i]].next->value;
}
