// Holds values for gdb to print. It stops itself with a signal, so no breakpoint names a line.

#include <csignal>

#include <devsel/device.hpp>

int main() {
  namespace ds = devsel;
  const auto weights = ds::tensor<float>({{1, 2.5}, {3, 4}}).requires_grad_();
  const auto view = weights.t().slice(0, 1);
  const auto counts = ds::arange<std::int64_t>(100);
  const ds::AnyTensor narrow = weights.detach()[0].to<ds::BFloat16>();
  const auto flag = ds::tensor<bool>(true);
  const auto planned = ds::zeros({2, 3}, "meta");
  const ds::Tensor<float> none;
  [[maybe_unused]] const ds::Tensor<std::int64_t>& reference = counts;
  [[maybe_unused]] const ds::Device device{"cuda:1"};
  [[maybe_unused]] const ds::Shape shape{2, 3};
  return std::raise(SIGTRAP);
}
