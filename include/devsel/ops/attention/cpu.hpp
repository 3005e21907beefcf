#pragma once

#include <cstdint>

#include <devsel/backend/cpu/gemm/gemm.hpp>
#include <devsel/ops/attention/cpu/backward.hpp>
#include <devsel/ops/attention/cpu/forward.hpp>
#include <devsel/ops/attention/kernel.hpp>

namespace devsel::detail {

template <class T>
void run_on_cpu(const SkipZeroTerms<T>& kernel) {
  const Gemm<T>& gemm = kernel.product;
  for (std::int64_t matrix = 0; matrix < gemm.batch; ++matrix) {
    cpu::skip_zero_terms(cpu::product_for(gemm, {matrix, 0, 0, gemm.m, gemm.n}));
  }
}

}  // namespace devsel::detail
