#include <cstdint>
#include <sstream>

#include "support/device.hpp"

namespace devsel::test::printing_test {

// The expected text is PyTorch 2.13's.
TEST_CASE("tensors print as they do in PyTorch") {
  CHECK(tensor<float>({1, 2}).str() == "tensor([1., 2.])");
  CHECK(tensor<float>(3).str() == "tensor(3.)");
  CHECK(tensor<float>({{0.5, -12.25}, {100, 0}}).str() ==
        "tensor([[  0.5000, -12.2500],\n"
        "        [100.0000,   0.0000]])");
  CHECK(tensor<float>({1e-5, 0, 1}).str() == "tensor([1.0000e-05, 0.0000e+00, 1.0000e+00])");
  CHECK(tensor<float>({1, 5000}).str() == "tensor([1.0000e+00, 5.0000e+03])");
  CHECK(tensor<float>({1e9, -2e9}).str() == "tensor([ 1.0000e+09, -2.0000e+09])");
  CHECK((tensor<float>({1, -1, 0}) / 0).str() == "tensor([inf, -inf, nan])");
  CHECK((tensor<float>({10.5, 1, 0}) / tensor<float>({1, 0, 0})).str() ==
        "tensor([10.5000,     inf,     nan])");
  CHECK(tensor<double>({0.25, 1}).str() == "tensor([0.2500, 1.0000], dtype=torch.float64)");
  CHECK(tensor<std::int64_t>({{-1, 20}, {300, 4}}).str() ==
        "tensor([[ -1,  20],\n"
        "        [300,   4]])");
  CHECK(tensor<std::int32_t>(7).str() == "tensor(7, dtype=torch.int32)");
  CHECK(tensor<std::uint8_t>({255, 0}).str() == "tensor([255,   0], dtype=torch.uint8)");
  CHECK(tensor<bool>({true, false}).str() == "tensor([ True, False])");
  CHECK(zeros<float>({0}).str() == "tensor([])");
  CHECK(zeros<std::int64_t>({2, 0}).str() == "tensor([], size=(2, 0), dtype=torch.int64)");
  CHECK(arange(8).reshape({2, 2, 2}).str() ==
        "tensor([[[0, 1],\n"
        "         [2, 3]],\n"
        "\n"
        "        [[4, 5],\n"
        "         [6, 7]]])");
  CHECK(arange<float>(30).str() ==
        "tensor([ 0.,  1.,  2.,  3.,  4.,  5.,  6.,  7.,  8.,  9., 10., 11., 12., 13.,\n"
        "        14., 15., 16., 17., 18., 19., 20., 21., 22., 23., 24., 25., 26., 27.,\n"
        "        28., 29.])");
  CHECK((arange<double>(9) / 8).str() ==
        "tensor([0.0000, 0.1250, 0.2500, 0.3750, 0.5000, 0.6250, 0.7500, 0.8750, 1.0000],\n"
        "       dtype=torch.float64)");
  CHECK(arange(2000).str() == "tensor([   0,    1,    2,  ..., 1997, 1998, 1999])");
  CHECK(arange(2000).reshape({40, 50}).t().str() ==
        "tensor([[   0,   50,  100,  ..., 1850, 1900, 1950],\n"
        "        [   1,   51,  101,  ..., 1851, 1901, 1951],\n"
        "        [   2,   52,  102,  ..., 1852, 1902, 1952],\n"
        "        ...,\n"
        "        [  47,   97,  147,  ..., 1897, 1947, 1997],\n"
        "        [  48,   98,  148,  ..., 1898, 1948, 1998],\n"
        "        [  49,   99,  149,  ..., 1899, 1949, 1999]])");
  CHECK(arange<float>(1200).reshape({2, 200, 3}).str() ==
        "tensor([[[0.0000e+00, 1.0000e+00, 2.0000e+00],\n"
        "         [3.0000e+00, 4.0000e+00, 5.0000e+00],\n"
        "         [6.0000e+00, 7.0000e+00, 8.0000e+00],\n"
        "         ...,\n"
        "         [5.9100e+02, 5.9200e+02, 5.9300e+02],\n"
        "         [5.9400e+02, 5.9500e+02, 5.9600e+02],\n"
        "         [5.9700e+02, 5.9800e+02, 5.9900e+02]],\n"
        "\n"
        "        [[6.0000e+02, 6.0100e+02, 6.0200e+02],\n"
        "         [6.0300e+02, 6.0400e+02, 6.0500e+02],\n"
        "         [6.0600e+02, 6.0700e+02, 6.0800e+02],\n"
        "         ...,\n"
        "         [1.1910e+03, 1.1920e+03, 1.1930e+03],\n"
        "         [1.1940e+03, 1.1950e+03, 1.1960e+03],\n"
        "         [1.1970e+03, 1.1980e+03, 1.1990e+03]]])");
  CHECK(ones({2}).requires_grad_().str() == "tensor([1., 1.], requires_grad=True)");
  CHECK((ones({2}).requires_grad_() * 2).str() == "tensor([2., 2.], grad_fn=<MulBackward0>)");
  CHECK(log_softmax(ones({2}).requires_grad_(), 0).str() ==
        "tensor([-0.6931, -0.6931], grad_fn=<LogSoftmaxBackward0>)");
}

TEST_CASE("fmt and streams print a tensor") {
  std::ostringstream stream;
  stream << tensor<float>({1, 2}) << ' ' << Tensor<float>{};
  CHECK(stream.str() == "tensor([1., 2.]) None");
  CHECK(fmt::format("{} {}", AnyTensor{arange(2)}, arange(2).shape()) == "tensor([0, 1]) [2]");
}

TEST_CASE("a GPU tensor prints its device", "[cuda]") {
  const std::string where = "device='" + device().str() + "'";
  CHECK(make<double>({1}).str() == "tensor([1.], " + where + ", dtype=torch.float64)");
  CHECK(arange(2000, device()).str() ==
        "tensor([   0,    1,    2,  ..., 1997, 1998, 1999], " + where + ")");
}

}  // namespace devsel::test::printing_test
