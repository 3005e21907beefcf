#include <cmath>
#include <cstdint>

#include "support/device.hpp"

namespace devsel::test::loss_layer_test {

TEST_CASE("loss layers take the mean unless told otherwise") {
  const auto logits = zeros({2, 2}, device());
  const auto labels = make<std::int64_t>({0, 1});
  const auto target = make({{0, 1}, {1, 1}});
  const double log_2 = std::log(2.0);

  check_values(nn::CrossEntropyLoss{}(logits, labels), {log_2});
  check_values(nn::MSELoss{}(logits, target), {0.75});
  check_values(nn::BCEWithLogitsLoss{}(logits, target), {log_2});

  const nn::CrossEntropyLoss each{{.ignore_index = 0, .reduction = Reduction::none}};
  const nn::MSELoss squares{{.reduction = Reduction::sum}};
  const nn::BCEWithLogitsLoss total{{.reduction = Reduction::sum}};
  check_values(each(logits, labels), {0, log_2});
  check_values(squares(logits, target), {3});
  check_values(total(logits, target), {4 * log_2});
}

TEST_CASE("loss layers print as in PyTorch") {
  CHECK(nn::CrossEntropyLoss{}.str() == "CrossEntropyLoss()");
  CHECK(nn::MSELoss{}.str() == "MSELoss()");
  CHECK(nn::BCEWithLogitsLoss{}.str() == "BCEWithLogitsLoss()");
}

}  // namespace devsel::test::loss_layer_test
