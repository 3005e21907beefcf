#pragma once

#include <cstdint>
#include <string>

#include <devsel/nn/module/module.hpp>

namespace devsel::nn {

/// Flattens a range of dimensions into one; by default, all but the batch dimension.
struct Flatten : Module<Flatten> {
  std::int64_t start_dim;
  std::int64_t end_dim;

  explicit Flatten(std::int64_t first = 1, std::int64_t last = -1)
      : start_dim{first}, end_dim{last} {}

  template <class T>
  Tensor<T> forward(const Tensor<T>& x) const {
    return x.flatten(start_dim, end_dim);
  }

  std::string extra_repr() const override {
    return fmt::format("start_dim={}, end_dim={}", start_dim, end_dim);
  }
};

}  // namespace devsel::nn
