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

}  // namespace devsel::test::state_dict_test
