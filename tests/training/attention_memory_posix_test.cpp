// It measures resident memory, so it is among the tests that are built without a sanitiser.

#include <sys/resource.h>
#include <cstdint>

#include "support/device.hpp"
#include "support/process.hpp"

namespace devsel::test::attention_memory_posix_test {

TEST_CASE("attention's memory is linear in the length") {
  constexpr std::int64_t length = 4096;
  const auto x = randn({1, length, 2}).requires_grad_();
  const auto options = GENERATE_COPY(
      AttentionOptions{.is_causal = true},
      AttentionOptions{.attn_mask = ones<bool>({length}), .dropout_p = 0.1},
      AttentionOptions{.attn_mask = zeros({length, 1}).requires_grad_().expand({length, 1})});

  CHECK(holds_in_child([&] {
    const auto peak_bytes = [] {
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      return usage.ru_maxrss * 1024;
    };
    const auto before = peak_bytes();
    sum(scaled_dot_product_attention(x, x, x, options)).backward();
    return peak_bytes() - before < 2 * length * length;  // Half of what the scores would take.
  }));
}

}  // namespace devsel::test::attention_memory_posix_test
