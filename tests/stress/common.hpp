#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

#include "support/device.hpp"
#include "support/eventually.hpp"
#include "support/process.hpp"

namespace devsel::test::stress {

/// A number from /proc/self/status: "Threads:", or "VmSize:" in KiB.
inline std::size_t process_figure(std::string_view name) {
  std::ifstream status{"/proc/self/status"};
  for (std::string word; status >> word && word != name;) {
  }
  std::size_t figure = 0;
  if (!(status >> figure)) throw Error("/proc/self/status has no " + std::string{name});
  return figure;
}

/// A dataset of whatever `sample` gives.
struct Samples {
  std::int64_t count;
  std::function<Tensor<float>(std::int64_t)> sample = [](std::int64_t i) {
    return full({}, static_cast<float>(i));
  };

  std::int64_t size() const { return count; }
  Tensor<float> operator[](std::int64_t i) const { return sample(i); }
};

using Loader = data::DataLoader<Samples>;

/// Whether a product and its gradient come out right on the CPU. They use the thread pool, a
/// workspace and the cache.
inline bool cpu_computes() {
  const auto a = full({128, 160}, 2, "cpu").requires_grad_();
  const auto total = sum(matmul(a, full({160, 128}, 3, "cpu")));
  total.backward();
  return total.item() == 128 * 128 * 160 * 6 && a.grad()[127][159].item() == 128 * 3;
}

}  // namespace devsel::test::stress
