// A header-only program that includes <windows.h> first, and is given none of devsel's flags.

#include <windows.h>

// MinGW's C++ library removes these two, but Microsoft's leaves them.
#include <version>
#undef min
#undef max
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char

#include <devsel/bench.hpp>
#include <devsel/cluster.hpp>
#include <devsel/device.hpp>
#include <devsel/exported.hpp>
#include <devsel/freeze.hpp>
#include <devsel/io.hpp>

#include <malloc.h>

namespace ds = devsel;

static_assert(max(1, 2) == 2, "the user's macros are given back");

/// Runs vector code with the stack at each of its four positions in a cache line.
__attribute__((noinline)) float sum_at(std::size_t depth) {
  static_cast<volatile char*>(_alloca(16 * depth))[0] = 0;
  const auto x = ds::ones({64, 64});
  return ds::sum(ds::softmax(ds::matmul(x, x), 1)).item();
}

int main() {
  for (std::size_t depth = 1; depth <= 4; ++depth) {
    if (sum_at(depth) != 64) return 1;
  }
}
