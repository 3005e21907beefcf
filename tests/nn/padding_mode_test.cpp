#include "support/layer_rows.hpp"

namespace devsel::test::padding_mode_test {

TEST_CASE("a convolution's padding modes agree with PyTorch", "[table]") {
  OpTable table{"nn/padding_mode_reference.txt"};
  const auto call = [](const auto& layer, const auto& in) { return layer(in.a); };

  add_layer(
      table, "Conv2d(1, 2, (2, 3), padding='same', padding_mode='reflect')",
      []<class T> {
        return nn::Conv2d<T>{1, 2, {2, 3}, {.padding = "same", .padding_mode = PadMode::reflect}};
      },
      "m(a)", each_of({{2, 1, 3, 4}}), call);
  add_layer(
      table, "Conv1d(2, 1, 3, 2, 2, padding_mode='circular')",
      []<class T> {
        return nn::Conv1d<T>{
            2, 1, 3, {.stride = 2, .padding = 2, .padding_mode = PadMode::circular}};
      },
      "m(a)", each_of({{2, 5}}), call);
  table.check();
}

}  // namespace devsel::test::padding_mode_test
