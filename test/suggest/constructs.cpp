// Races through the means of C++. Just the marked lines are reported.
// RUN: not %loopweave check --openmp %s -- -std=c++20 -ferror-limit=0 2> %t.log && %python %inputs/marked_races.py %s %t.log
#include <algorithm>
#include <array>
#include <atomic>
#include <complex>
#include <memory>
#include <mutex>
#include <vector>

void containers(std::vector<double> &a, std::vector<std::vector<int>> &rows, int n) {
  std::vector<int> found;
  double sum = 0, most = 0;
#pragma omp parallel for
  for (std::size_t i = 1; i < a.size(); i++) a[i] = a[i - 1]; // race
#pragma omp parallel for
  for (int i = 0; i < n; i++) found.push_back(i); // race
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp critical
    found.push_back(i);
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    std::vector<int> mine(4);
    std::array<int, 2> pair{};
    mine[0] = pair[0] = i, mine.push_back(i), rows[i].push_back(i);
  }
#pragma omp parallel for
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) rows[i][j] = rows[i - 1][j]; // race
#pragma omp parallel for
  for (double value : a) sum += value; // race
#pragma omp parallel for
  for (double &value : a) value *= 2;
#pragma omp parallel for
  for (auto at = a.begin(); at < a.end(); ++at) *at = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) most = std::max(most, a[i]); // race
#pragma omp parallel for firstprivate(found)
  for (int i = 0; i < n; i++) found[0] = i;
  std::complex<double> z;
#pragma omp parallel for
  for (int i = 0; i < n; i++) z += a[i]; // race
#pragma omp parallel for
  for (int i = 0; i < n; i++) std::swap(a[i], a[i + 1]); // race
}

void synchronized(int n, std::shared_ptr<int> shared) {
  std::atomic<int> count = 0;
  std::mutex mutex;
  int plain = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    count++, count = i, count.fetch_add(1);
    const std::shared_ptr<int> copy = shared;
    std::atomic_ref<int>(plain) += *copy;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    const std::scoped_lock guard(mutex);
    plain++;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) mutex.lock(), plain++, mutex.unlock();
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    static const int once = n;
    static thread_local int mine;
    mine += once;
  }
}

struct Point {
  double x, y;
};

struct Cloud {
  static int made;
  int size, last;
  Point *points, best;
  double mass;

  Point &operator[](int i) { return points[i]; }

  void weigh() {
#pragma omp parallel for
    for (int i = 0; i < size; i++) mass += points[i].x; // race
#pragma omp parallel for reduction(+ : mass) private(last)
    for (int i = 0; i < size; i++) last = i, mass += points[last].x;
#pragma omp parallel for
    for (int i = 0; i < size; i++) best = (*this)[i]; // race
#pragma omp parallel for
    for (int i = 0; i < size; i++) (*this)[i].x = (*this)[i + 1].y;
#pragma omp parallel for
    for (int i = 0; i < size; i++) made++; // race
  }
};

struct Cursor {
  int &position;
  ~Cursor() { position++; }
};

template <class Body> void forAll(int n, Body body) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) body(i);
}

void closures(int n, float *a) {
  float sum = 0;
  const auto add = [&](int i) { sum += a[i]; }; // race
  const auto clear = [=](int i) { a[i] = 0; };
#pragma omp parallel for
  for (int i = 0; i < n; i++) add(i), clear(i);
  float &alias = sum;
#pragma omp parallel for
  for (int i = 0; i < n; i++) alias = a[i]; // race
  int step = 0;
  { const Cursor cursor{step}; }
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i * step] = 0;
}

static auto clearer(float *a) {
  return [=] { *a = 0; };
}

void returned(float *a) {
  const auto first = clearer(a), second = clearer(a + 1);
#pragma omp parallel sections
  {
#pragma omp section
    first();
#pragma omp section
    second();
  }
}

void passed(int n, float *a) {
  forAll(n, [=](int i) { a[i] = 0; });
  forAll(n, [=](int i) { a[i] = a[i + 1]; }); // race
}
