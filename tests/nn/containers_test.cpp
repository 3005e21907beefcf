#include <string>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::containers_test {

using Linear = nn::Linear<float>;
using Names = std::vector<std::string>;

TEST_CASE("a ModuleDict holds modules of any types, in order") {
  nn::ModuleDict<> parts{{"value", Linear{2, 1, false}}, {"act", nn::ReLU{}}};
  parts.insert("embed", nn::Embedding<float>{3, 2});
  parts.insert("value", Linear{2, 4, false});

  CHECK(parts.keys() == Names{"value", "act", "embed"});
  CHECK(parts.to(device()).state_dict().keys() == Names{"value.weight", "embed.weight"});
  CHECK(parts.at<Linear>("value")(counting({2})).numel() == 4);
  CHECK_ERROR(Error, "\"act\" is a ReLU, not this Linear", parts.at<Linear>("act").str());
  CHECK_ERROR(Error, "there is no \"policy\"", parts["policy"].str());

  const nn::ModuleDict<Linear> heads{{"a", Linear{2, 3}}};
  CHECK(heads["a"](ones({2})).numel() == 3);
}

TEST_CASE("apply visits children first, and may pick them by type") {
  nn::Sequential<float> model{nn::Sequential<float>{Linear{1, 1}, nn::Tanh{}}, Linear{1, 1}};
  Names visited;
  model.apply([&](nn::ModuleBase& module) { visited.push_back(module.type_name()); });
  CHECK(visited == Names{"Linear", "Tanh", "Sequential", "Linear", "Sequential"});

  model.apply<Linear>([](Linear& layer) { nn::init::constant_(layer.bias, 7); });
  check_values(model.state_dict().at("0.0.bias"), {7});

  Names names;
  for (const auto& [name, module] : model.named_modules()) names.push_back(name);
  CHECK(names == Names{"", "0", "0.0", "0.1", "1"});
}

struct Rotary : nn::Module<Rotary> {
  Tensor<float> cos = ones({2});

  void members(nn::Members& m) override { m.buffer("cos", cos, {.persistent = false}); }
};

TEST_CASE("a buffer that is not persistent is moved but not saved") {
  const auto module = Rotary{}.to(device());
  CHECK(module.cos.device() == device());
  CHECK(module.buffers().size() == 1);
  CHECK(module.state_dict().empty());
}

TEST_CASE("layers that move elements print as PyTorch's do") {
  const nn::Sequential<float> model{nn::ReflectionPad2d{{1, 0, 0, 0}},
                                    nn::ConstantPad1d{1, 3.5},
                                    nn::Unflatten{0, {4, 1}},
                                    nn::Flatten{0, 1},
                                    nn::PixelShuffle{2},
                                    nn::PixelUnshuffle{2}};
  check_values(model(counting({4, 1, 2}))[1], {3.5, 3, 2, 3, 3.5});
  CHECK(model.str() == R"(Sequential(
  (0): ReflectionPad2d((1, 0, 0, 0))
  (1): ConstantPad1d(padding=(1, 1), value=3.5)
  (2): Unflatten(dim=0, unflattened_size=(4, 1))
  (3): Flatten(start_dim=0, end_dim=1)
  (4): PixelShuffle(upscale_factor=2)
  (5): PixelUnshuffle(downscale_factor=2)
))");
}

}  // namespace devsel::test::containers_test
