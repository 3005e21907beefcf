#pragma once

#include <concepts>

#include <devsel/core/instantiate.hpp>
#include <devsel/ops/common/apply.hpp>
#include <devsel/ops/comparison/kernel.hpp>
#include <devsel/ops/comparison/require.hpp>

namespace devsel::detail {

template <std::same_as<bool> T>
void require_all(const Tensor<T>& conditions, const char* message) {
  apply<T>(message, Require{}, conditions);
}

DEVSEL_INSTANTIATE(require_all<bool>);

}  // namespace devsel::detail
