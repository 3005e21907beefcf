#include <cstdint>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::unique_test {

template <class T>
Tensor<std::int64_t> joined(const Unique<T>& found) {
  return cat(
      {found.values.flatten().template to<std::int64_t>(), found.inverse.flatten(), found.counts});
}

TEST_CASE("unique agrees with PyTorch", "[table]") {
  OpTable table{"ops/unique/reference.txt"};
  const std::vector<Case> matrices{{{{{9, 2}, 0, 2}}}, {{{{1, 3}}}}};
  const auto all_of = [](const char* call) {
    return fmt::format(
        "torch.cat([x.flatten().long() for x in {}return_inverse=True, return_counts=True)])",
        call);
  };
  using Longs = detail::TypeList<std::int64_t>;

  table.add<AllTypes>("a.detach().unique()", each_of({{}, {0}, {3, 7}}),
                      [](const auto& in) { return unique(in.a); });
  table.add<Longs>(all_of("a.unique("), matrices,
                   [](const auto& in) { return joined(unique(in.a, {})); });
  table.add<Longs>(all_of("a.unique(dim=0, "), matrices,
                   [](const auto& in) { return joined(unique(in.a, {.dim = 0})); });
  table.add<Longs>(all_of("a.unique(dim=1, "), matrices,
                   [](const auto& in) { return joined(unique(in.a, {.dim = 1})); });
  table.add<Longs>(all_of("a.unique_consecutive("), matrices,
                   [](const auto& in) { return joined(unique_consecutive(in.a, {})); });
  table.check();
}

}  // namespace devsel::test::unique_test
