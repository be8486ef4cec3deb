// What a statement reads and writes in odd places is part of the model, and what a copy would change is refused.
// RUN: not %loopweave check %s -- -std=c++20 -w 2>&1 | FileCheck %s --implicit-check-not=error:
#include <algorithm>

float history[64];
struct Step {
  int index;
  float before = history[index];
};
void default_member(int n) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) would read history[index] before it is written
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) history[i + 1] = Step{i}.before + 1;
}

int issued;
struct Ticket {
  int number = issued++;
};
void array_filler(int n, int *out) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) would change the order of the writes to issued
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    Ticket pair[2] = {};
    out[i] = pair[1].number;
  }
}

void size_of_type(int n, int *length) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) would read length[i] before it is written
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) length[i + 1] = sizeof(char[length[i]]);
}

void size_in_typedef(int n, int *out) {
  int size = 1;
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) would
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    typedef char Row[(size += out[i])];
    out[i] = sizeof(Row);
  }
}

void const_cast_before(int n, float *a) {
  int shift = 0;
  const int &view = shift;
  const_cast<int &>(view) = 1;
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) would read a[i] before it is written
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) a[i + shift] = a[i] + 1;
}

enum Priority { High, Low };
inline bool operator<(Priority one, Priority other) { return int(one) > int(other); }
void own_order_of_enumeration(int n, float *a) {
  const Priority one = High, other = Low;
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) would read a[i] before it is written
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) a[i + std::min(one, other)] = a[i] + 1;
}

void negative_count(float *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) would change the order of the writes to
#pragma weave reverse(i)
  for (int i = 0; i < 6; i++) *std::fill_n(a + 8, i - 8, 0.f) = i;
}

struct Base {
  int offset;
};
struct Left : Base {};
struct Right : Base {};
struct Both : Left, Right {};
void repeated_base(int n, float *a, Both &both) {
#pragma weave reverse(i)
  // CHECK: :[[@LINE+1]]:{{.*}} error: cannot tell which array 'both.Right::offset' is part of
  for (int i = 0; i < n; i++) a[i + both.Left::offset] = a[i + both.Right::offset] + 1;
}

__attribute__((pure)) float peek(int index);
void pure_function(int n, float *a, float *__restrict own) {
#pragma weave reverse(i)
  // CHECK: :[[@LINE+1]]:{{.*}} error: the call to 'peek' may read 'a', which the region writes
  for (int i = 0; i < n; i++) a[i + 1] = peek(i);
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) own[i + 1] = peek(i);
}

static void checked(int n, float *a) noexcept {
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:{{.*}} error: cannot schedule the loops of 'checked': 'checked' is noexcept
    if (a[i] < 0) throw i;
}
void noexcept_stage(int n, float *a) {
#pragma weave split(checked.i, 4)
  { checked(n, a); }
}

static void numbered(int n, int *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: cannot schedule the loops of 'numbered': this tells where it stands
  for (int i = 0; i < n; i++) a[i] = __builtin_FUNCTION()[0];
}
void stage_that_names_itself(int n, int *a) {
#pragma weave split(numbered.i, 4)
  { numbered(n, a); }
}

struct Gain {
  float factor = 1;
  void run(int n, float *a) {
    auto scale = [*this, n, a] {
      // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} '*this' is a copy, and the object may have changed since
      for (int i = 0; i < n; i++) a[i] *= factor;
    };
    factor = 5;
#pragma weave split(scale.i, 4)
    { scale(); }
  }
};

struct __attribute__((packed)) Record {
  char tag;
  int sum;
} record;
void packed_sum(int n, const int *in) {
#pragma weave reverse(i)
  // CHECK: :[[@LINE+1]]:{{.*}} error: the packed member 'sum' cannot be updated in another order
  for (int i = 0; i < n; i++) record.sum += in[i];
}

void range_that_changes(const float *in, float (&rows)[9][8]) {
  int k = 0;
#pragma weave vectorize(v)
  // CHECK: :[[@LINE+1]]:{{.*}} error: cannot schedule the loop over 'v': its body changes 'k', which its range uses
  for (float &v : rows[k]) v = in[k++];
}

// CHECK: :[[@LINE+1]]:{{.*}} error: cannot schedule the loops of 'wide': this function may be compiled for another processor
__attribute__((target("avx2"))) static void wide(int n, float *a) {
  for (int i = 0; i < n; i++) a[i] *= 2;
}
void stage_for_another_processor(int n, float *a) {
#pragma weave split(wide.i, 4)
  { wide(n, a); }
}

void step_that_changes(int n, const int *lengths, float *out) {
  int length = 1;
#pragma weave split(i, 2)
  // CHECK: :[[@LINE+1]]:{{.*}} error: cannot schedule the loop over 'i': 'i += length' does not step 'i' by a fixed amount
  for (int i = 0; i < n; i += length) {
    length = lengths[i];
    for (int x = 0; x < 5; x++) out[i * 5 + x] = x;
  }
}

void condition_that_changes(int n, float *out) {
  int goes = 1;
#pragma weave split(t, 2)
  // CHECK: :[[@LINE+1]]:{{.*}} error: cannot schedule the loop over 't': 't < n && goes' depends on data
  for (int t = 0; t < n && goes; t++) {
    for (int x = 0; x < 5; x++) out[t * 5 + x] = x;
    if (t >= 7) goes = 0;
  }
}

struct Pair {
  float real, imaginary;
};
void member_of_a_view(int n, float *__restrict flat) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: reverse(i) might
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) ((Pair *)flat)[i + 1].imaginary = flat[2 * i + 1] + 1;
}

void copy_in_lambda(int n, const float *in, float *out) {
  float value = 0;
#pragma weave distribute(i)
  for (int i = 0; i < n; i++) {
    value = in[i];
    // CHECK: :[[@LINE+1]]:{{.*}} error: this lambda copies 'value', which the region changes
    const auto before = [=] { return value; };
    value += 1;
    out[i] = before() * value;
  }
}
