// The guard follows each link. In the last call they lead back among the nodes that change.
// fallback
// occurs: 1 omp parallel
#include "case.h"

struct Node {
  Node *next;
  float value;
};

// begin
static void pull(int n, Node *nodes) {
#pragma weave reverse(i) parallel(i)
  for (int i = 0; i < n; i++)
    if (nodes[i].next) nodes[i].value += nodes[i].next->value;
}
// end

int main() {
  static Node nodes[100];
  for (const int first : {50, 0}) {
    for (int i = 0; i < 100; i++) nodes[i] = {i % 7 ? &nodes[first + i * 3 % 50] : nullptr, float(i) / 3};
    pull(50, nodes);
    for (const Node &node : nodes) show(&node.value, sizeof node.value);
  }
}
