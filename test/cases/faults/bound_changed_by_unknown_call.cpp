// The callee cannot be seen, and could change the member that ends the loop.
// refused: refill count
struct Queue {
  int count;
  float *items;
};

void refill();

void drain(Queue &queue) {
  #pragma split(i, 4)
  for (int i = 0; i < queue.count; i++) {
    queue.items[i] = 0;
    refill();
  }
}
