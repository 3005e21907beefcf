#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::checkpoint_test {

TEST_CASE("a checkpointed model has the same gradients, random numbers and statistics") {
  const auto trained = [](bool checkpoints) {
    manual_seed(1);
    auto block = nn::Sequential<float>{
        nn::Linear<float>{3, 3}, nn::BatchNorm1d<float>{3}, nn::Dropout{},
        nn::Tanh{}}.to(device());
    const auto x = randn({4, 3}, device()).requires_grad_();
    const auto skip = exp(x);

    const auto inner = [&](const Tensor<float>& h) {
      return checkpoints ? checkpoint(block, h) : block(h);
    };
    const auto outer = [&](const Tensor<float>& h, int power) {
      return std::pair{pow(inner(sin(h)), power) * skip, cos(h)};
    };
    const auto [y, z] = checkpoints ? checkpoint(outer, inner(x), 2) : outer(inner(x), 2);
    for (const bool again : {true, false}) sum(y * z).backward({}, again);

    std::vector<AnyTensor> results{y, x.grad(), rand({1})};
    for (const AnyTensor& parameter : block.parameters()) results.push_back(parameter.grad());
    for (const AnyTensor& buffer : block.buffers()) results.push_back(buffer);
    return results;
  };

  const auto actual = trained(true);
  const auto expected = trained(false);
  for (std::size_t i = 0; i < expected.size(); ++i) check_close(actual[i], expected[i], {});
}

TEST_CASE("a checkpoint frees what its ops would save") {
  const auto x = make({1, 2}).requires_grad_();
  std::weak_ptr<detail::Storage> hidden;
  const auto y = checkpoint(
      [&](const Tensor<float>& input) {
        const auto twice = input * 2;
        hidden = handle_of(twice)->storage;
        return twice * twice;
      },
      x);
  CHECK(hidden.expired());

  sum(y).backward();
  check_values(x.grad(), {8, 16});
  CHECK(hidden.expired());
}

TEST_CASE("a checkpoint that cannot be repeated is an error") {
  const auto x = make({1}).requires_grad_() * 1;
  bool is_first = true;
  const auto y = checkpoint(
      [&](const auto& input) {
        return std::exchange(is_first, false) ? exp(input) : exp(exp(input));
      },
      x);
  CHECK_ERROR(Error, "ran other ops the second time", y.backward());

  const auto z = checkpoint([](const auto& input) { return exp(input); }, x);
  x += 1;
  CHECK_ERROR(Error, "changed in place", z.backward());
}

}  // namespace devsel::test::checkpoint_test
