#include <string>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::activation_layers_test {

// The printouts, keys and outputs are those of PyTorch 2.13.

template <class Layer>
void check_activation(const Layer& layer, const std::string& printout,
                      const std::vector<double>& outputs) {
  INFO(printout);
  CHECK(layer.str() == printout);
  CHECK(layer.state_dict().keys().empty());
  check_values(layer(make({-1.5, 0.25, 2, 7})), outputs);
}

TEST_CASE("activation layers have PyTorch's printouts and outputs") {
  check_activation(nn::GELU{GeluForm::tanh}, "GELU(approximate='tanh')",
                   {-0.1004284, 0.1496754, 1.954598, 7});
  check_activation(nn::LeakyReLU{}, "LeakyReLU(negative_slope=0.01)", {-0.015, 0.25, 2, 7});
  check_activation(nn::LeakyReLU{0.2}, "LeakyReLU(negative_slope=0.2)", {-0.3, 0.25, 2, 7});
  check_activation(nn::ELU{}, "ELU(alpha=1.0)", {-0.7768698, 0.25, 2, 7});
  check_activation(nn::SELU{}, "SELU()", {-1.365814, 0.2626752, 2.101402, 7.354907});
  check_activation(nn::CELU{2}, "CELU(alpha=2.0)", {-1.055267, 0.25, 2, 7});
  check_activation(nn::Softplus{}, "Softplus(beta=1.0, threshold=20.0)",
                   {0.2014133, 0.8259394, 2.126928, 7.000911});
  check_activation(nn::Softplus{{.beta = 2}}, "Softplus(beta=2.0, threshold=20.0)",
                   {0.02429368, 0.4870385, 2.009075, 7});
  check_activation(nn::Hardtanh{}, "Hardtanh(min_val=-1.0, max_val=1.0)", {-1, 0.25, 1, 1});
  check_activation(nn::Hardtanh{-2, 3}, "Hardtanh(min_val=-2.0, max_val=3.0)", {-1.5, 0.25, 2, 3});
  check_activation(nn::ReLU6{}, "ReLU6()", {0, 0.25, 2, 6});
  check_activation(nn::Hardsigmoid{}, "Hardsigmoid()", {0.25, 0.5416667, 0.8333333, 1});
  check_activation(nn::Hardswish{}, "Hardswish()", {-0.375, 0.1354167, 1.666667, 7});
  check_activation(nn::Mish{}, "Mish()", {-0.2980997, 0.1695724, 1.943959, 6.999988});
  check_activation(nn::LogSigmoid{}, "LogSigmoid()",
                   {-1.701413, -0.5759394, -0.126928, -0.0009114665});
  check_activation(nn::Softsign{}, "Softsign()", {-0.6, 0.2, 0.6666667, 0.875});
  check_activation(nn::GLU{}, "GLU(dim=-1)", {-1.321196, 0.2497722});
  check_activation(nn::Threshold{0.5, 2}, "Threshold(threshold=0.5, value=2.0)", {2, 2, 2, 7});
  check_activation(nn::Hardshrink{}, "Hardshrink(0.5)", {-1.5, 0, 2, 7});
  check_activation(nn::Softshrink{}, "Softshrink(0.5)", {-1, 0, 1.5, 6.5});
  check_activation(nn::Tanhshrink{}, "Tanhshrink()", {-0.5948517, 0.005081338, 1.035972, 6.000002});
  check_activation(nn::Softmin{0}, "Softmin(dim=0)",
                   {0.8304442, 0.1443096, 0.02507724, 0.0001689691});
  check_activation(nn::LogSoftmax{0}, "LogSoftmax(dim=0)",
                   {-8.50808, -6.75808, -5.00808, -0.008079567});
}

TEST_CASE("PReLU learns a slope for each channel") {
  CHECK(nn::PReLU<float>{}.str() == "PReLU(num_parameters=1)");
  check_values(nn::PReLU<double>{3}.weight, {0.25, 0.25, 0.25});

  const auto layer = nn::PReLU<float>{{.num_parameters = 2, .init = 0.5}}.to(device());
  CHECK(layer.state_dict().keys() == std::vector<std::string>{"weight"});
  const auto y = layer(make({{-2, 3}, {-4, -6}}));
  sum(y).backward();
  check_values(y, {-1, 3, -2, -3});
  check_values(layer.weight.grad(), {-6, -6});
}

TEST_CASE("distance layers have PyTorch's printouts and outputs") {
  const auto a = make({{3, 4}});
  const auto b = make({{4, 3}});
  CHECK(nn::CosineSimilarity{}.str() == "CosineSimilarity()");
  CHECK(nn::PairwiseDistance{}.str() == "PairwiseDistance()");
  check_values(nn::CosineSimilarity{}(a, b), {0.96});
  check_values(nn::PairwiseDistance{{.p = 1}}(a, b), {2});
}

TEST_CASE("an activation layer checks its options when it is built") {
  CHECK_ERROR(Error, "CELU: alpha must not be 0", nn::CELU{0});
  CHECK_ERROR(Error, "Hardtanh: min_val must be at most max_val", nn::Hardtanh{1, 0});
  CHECK_ERROR(Error, "Softshrink: lambd must be at least 0", nn::Softshrink{-1});
  CHECK_ERROR(Error, "PReLU: num_parameters must be at least 1", nn::PReLU<float>{0});
}

}  // namespace devsel::test::activation_layers_test
