// Prints the GPU that "auto" chooses, or fails with the reason why it chooses none.

#include <devsel/runtime.hpp>

int main() {
  if (!devsel::cuda::is_available()) {
    fmt::print("{}\n", devsel::cuda::status());
    return 1;
  }
  fmt::print("{}\n", devsel::select_device());
}
