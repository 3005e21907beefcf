#include <string>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::loading_test {

struct Pair : nn::Module<Pair> {
  Tensor<float> a = make({1, 1});
  Tensor<float> b = make({2, 2});

  void members(nn::Members& m) override {
    m.parameter("a", a);
    m.parameter("b", b);
  }
};

Pair tied() {
  Pair pair;
  pair.b = pair.a;
  return pair;
}

TEST_CASE("tied tensors refuse different values, and take equal ones of any float type") {
  Pair model = tied();
  CHECK_ERROR(Error, "\"b\" is tied to \"a\" in the model, but has other values",
              model.load_state_dict({{"a", tensor({3, 3})}, {"b", tensor({9, 9})}}, false));
  check_values(model.a, {1, 1});

  model.load_state_dict({{"a", tensor<double>({3, 4})}, {"b", make({3, 4})}});
  check_values(model.b, {3, 4});
}

TEST_CASE("one of two tied names is enough") {
  Pair model = tied();
  CHECK(model.load_state_dict({{GENERATE("a", "b"), tensor({5, 6})}}).missing_keys.empty());
  check_values(model.a, {5, 6});
  CHECK(model.load_state_dict({}, false).missing_keys == std::vector<std::string>{"a", "b"});
}

TEST_CASE("a module's own tensors can be loaded under each other's names") {
  Pair model;
  model.load_state_dict({{"a", model.b}, {"b", model.a}});
  check_values(model.a, {2, 2});
  check_values(model.b, {1, 1});
}

}  // namespace devsel::test::loading_test
