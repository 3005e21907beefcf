#pragma once

#include <cstdint>

#include <devsel/backend/cpu/loops/tensor_list.hpp>
#include <devsel/backend/cpu/simd/subnormals.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/optim/kernel.hpp>

namespace devsel::detail {

template <class Method, class T>
void run_on_cpu(const Update<Method, T>& update) {
  cpu::for_each_piece(update.tensors, [&](const auto& entry, std::int64_t begin, std::int64_t end) {
    // The rule never stores a subnormal, but the square of a tiny gradient is a subnormal
    // intermediate value.
    const cpu::SubnormalScope flush{cpu::Subnormals::flush};
    cpu::vectorized([begin, end, rule = update.rule, data = entry.data] {
      DEVSEL_VECTOR_LOOP
      for (std::int64_t i = begin; i < end; ++i) update_element<Method>(rule, data, i);
    });
  });
}

}  // namespace devsel::detail
