#pragma once

#include <cstdint>

#include <devsel/backend/common/generate.hpp>
#include <devsel/backend/cpu/simd/vectorized.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>

namespace devsel::detail {

template <class Generator, class T>
void run_on_cpu(const Generate<Generator, T>& generate) {
  cpu::parallel_for(generate.count, cpu::elements_per_thread,
                    [&](std::int64_t begin, std::int64_t end) {
                      cpu::vectorized([=] {
                        DEVSEL_VECTOR_LOOP
                        for (std::int64_t i = begin; i < end; ++i)
                          generate.out[i] = generate.generator(i);
                      });
                    });
}

}  // namespace devsel::detail
