// The member `w` lies at an odd address.
// may-refuse
#include "case.h"

#pragma pack(push, 1)
class Header {
  char border = 0;
  int w = 9;

public:
  int width() const { return w + border; }
};
#pragma pack(pop)

static void twice(float *a, const Header &header) {
#pragma weave parallel
  for (int x = 0; x < header.width(); x++) a[x] *= 2;
}

int main() {
  auto a = floats(9);
  alignas(8) const Header header;
  twice(a.data(), header);
  show(a);
}
