#include <cstdint>
#include <string>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::state_dict_test {

TEST_CASE("a state dict keeps its order and its types") {
  StateDict state{{"b", make({1})}, {"a", make<std::int64_t>(2)}, {"c", make({3})}};
  state.set("b", make({4}));
  CHECK(state.erase("a"));
  CHECK(state.keys() == std::vector<std::string>{"b", "c"});
  CHECK(state.get<float>("b").item() == 4);
  CHECK(state.at("c").to<double>().item() == 3);
  CHECK_ERROR(Error, "\"c\" holds float32, not int64", state.get<std::int64_t>("c"));
  CHECK_ERROR(Error, "there is no \"a\"", state.at("a"));
}

TEST_CASE("a clone of a state dict keeps its values when the original's change") {
  const StateDict state{{"weight", make({1, 2}).requires_grad_()},
                        {"steps", make<std::int64_t>(3)}};
  const StateDict snapshot = state.clone();
  state.get<float>("weight").detach().fill_(0);
  state.get<std::int64_t>("steps").fill_(0);

  CHECK(snapshot.keys() == std::vector<std::string>{"weight", "steps"});
  check_values(snapshot.get<float>("weight"), {1, 2});
  CHECK(snapshot.get<std::int64_t>("steps").item() == 3);
  CHECK(snapshot.at("weight").device() == device());
  CHECK_FALSE(snapshot.at("weight").requires_grad());
}

}  // namespace devsel::test::state_dict_test
