#include <cmath>
#include <cstdint>

#include "support/device.hpp"

namespace devsel::test::embedding_test {

TEST_CASE("an embedding starts from the standard normal distribution") {
  manual_seed(3);
  const nn::Embedding<float> table{100, 100};

  // Four standard errors, for 10,000 values.
  CHECK(std::abs(mean(table.weight).item()) < 0.04);
  CHECK(std::abs(stddev(table.weight).item() - 1) < 0.03);
  CHECK(table.state_dict().get<float>("weight").shape() == Shape{100, 100});
}

TEST_CASE("an embedding looks up rows, and sums the gradients of repeats") {
  auto table = nn::Embedding<float>{3, 2}.to(device());
  table.weight.detach().copy_(counting({3, 2}));

  const auto rows = table(make<std::int64_t>({{2, 0}, {2, 2}}));
  sum(rows).backward();

  CHECK(rows.shape() == Shape{2, 2, 2});
  check_values(rows, {4, 5, 0, 1, 4, 5, 4, 5});
  check_values(table.weight.grad(), {1, 1, 0, 0, 3, 3});
}

TEST_CASE("the padding row starts at zero and is not trained") {
  auto table = nn::Embedding<float>{3, 2, {.padding_idx = -1}}.to(device());
  const auto rows = table(make<std::int64_t>({2, 1}));
  sum(rows).backward();

  check_values(rows[0], {0, 0});
  check_values(table.weight.grad(), {0, 0, 1, 1, 0, 0});
}

TEST_CASE("an embedding prints as in PyTorch") {
  CHECK(nn::Embedding<float>{10, 3}.str() == "Embedding(10, 3)");
  CHECK(nn::Embedding<float>{10, 3, {.padding_idx = -1}}.str() ==
        "Embedding(10, 3, padding_idx=9)");
}

TEST_CASE("an embedding refuses impossible settings") {
  CHECK_ERROR(ShapeError, "Embedding: padding_idx 4 is out of range for 4 rows",
              nn::Embedding<float>{4, 2, {.padding_idx = 4}});
  CHECK_ERROR(ShapeError, "Embedding: shape [-1, 2] has a negative size",
              nn::Embedding<float>{-1, 2});
}

}  // namespace devsel::test::embedding_test
