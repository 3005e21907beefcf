#include <fmt/ranges.h>  // It must not take a list of modules for a plain range.

#include <string>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::module_list_test {

struct Tower : nn::Module<Tower> {
  nn::ModuleList<nn::Linear<float>> layers;

  Tower() {
    nn::init::constant_(layers.emplace(1, 2, false).weight, 2);
    layers.append(nn::Linear<float>{2, 1});
    nn::init::constant_(layers[1].weight, 3);
    nn::init::constant_(layers[-1].bias, 1);
  }

  void members(nn::Members& members) override { members.child("layers", layers); }

  Tensor<float> forward(Tensor<float> x) const {
    for (const auto& layer : layers) x = layer(x);
    return x;
  }
};

TEST_CASE("a module list names its modules by position") {
  std::vector<std::string> names;
  for (const auto& [name, tensor] : Tower{}.named_parameters()) names.push_back(name);
  CHECK(names == std::vector<std::string>{"layers.0.weight", "layers.1.weight", "layers.1.bias"});
}

TEST_CASE("a module list follows its owner to a device and into eval mode") {
  const Tower tower = Tower{}.to(device()).eval();
  check_values(tower(make({5})), {61});
  CHECK_FALSE(tower.layers[0].is_training());
}

TEST_CASE("a module list prints its modules") {
  CHECK(nn::ModuleList<nn::Identity>{}.str() == "ModuleList()");
  CHECK(Tower{}.layers.str() ==
        "ModuleList(\n"
        "  (0): Linear(in_features=1, out_features=2, bias=False)\n"
        "  (1): Linear(in_features=2, out_features=1, bias=True)\n"
        ")");
}

TEST_CASE("a module list prints a run of like modules once") {
  nn::ModuleList<nn::Softmax> list;
  for (const int dim : {0, 1, 1, 1}) list.emplace(dim);
  CHECK(fmt::format("{}", list) ==
        "ModuleList(\n"
        "  (0): Softmax(dim=0)\n"
        "  (1-3): 3 x Softmax(dim=1)\n"
        ")");
}

TEST_CASE("a module list checks its index") {
  const Tower tower;
  CHECK_ERROR(ShapeError, "ModuleList: index 2 is out of range for 2 modules", &tower.layers[2]);
}

}  // namespace devsel::test::module_list_test
