#pragma once

#include <devsel/backend/cpu/loops/generate.hpp>
#include <devsel/tensor/tensor.hpp>
#include <devsel/tensor/untyped/launch.hpp>

namespace devsel::detail {

/// A new tensor whose element i is `generator(i)`.
template <class Generator, class T>
Tensor<T> generate(const char* op, const Shape& shape, Device device,
                   const typename Generator::template Of<compute_t<T>>& generator) {
  using Wide = compute_t<T>;
  const Tensor<Wide> out = allocate<Wide>(op, shape, resolve(device));
  Launch launch{op, out.device()};
  launch.run(Generate<Generator, Wide>{launch.write(out), out.numel(), generator});
  return out.template to<T>();
}

}  // namespace devsel::detail
