// Built with -Ofast and -fno-rtti. It must not itself pass NaN or infinity by value.

#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#include <cstdio>
#include <cstring>

#include <devsel/cluster.hpp>

namespace ds = devsel;

namespace {

ds::Tensor<float> from_bits(const std::vector<std::uint32_t>& bits) {
  const auto x = ds::empty({bits.size()});
  std::memcpy(x.data_ptr(), bits.data(), x.nbytes());
  return x;
}

template <class Action>
bool throws(Action action) {
  try {
    action();
    return false;
  } catch (const ds::Error&) {
    return true;
  }
}

}  // namespace

int main() {
  int failures = 0;
  const auto expect = [&](bool holds, const char* claim) {
    std::printf("%s: %s\n", holds ? "ok" : "FAILED", claim);
    failures += holds ? 0 : 1;
  };

  const auto odd = from_bits({0x7FC0'0000, 0xFF80'0000, 0x3F80'0000});
  expect(odd.str() == "tensor([nan, -inf, 1.])", "NaN and infinity are printed");
  expect(ds::isnan(odd).to_vector() == std::vector{true, false, false}, "isnan finds NaN");
  expect(!ds::allclose(odd[0], ds::tensor(5)), "NaN is not close to 5");
  expect(ds::isnan(ds::max(odd)).item(), "max propagates NaN");
  expect(ds::softmax(odd.slice(0, 1), 0).str() == "tensor([0., 1.])", "softmax takes -infinity");
  expect(ds::exp(ds::arange(3.0)).str() == "tensor([1.0000, 2.7183, 7.3891])",
         "exp reduces its argument");
  expect(throws([&] { ds::cluster::kmeans(odd.view({3, 1}), {.clusters = 1}); }),
         "k-means refuses NaN");

  // Linking with -Ofast has the process flush subnormals.
  ds::set_num_threads(2);
  for (const std::int64_t count : {1, 1 << 17}) {
    const auto tiny = from_bits({3}).expand({count}).contiguous();
    expect(std::bit_cast<std::uint32_t>((tiny + tiny)[-1].item()) == 6, "subnormals are kept");
  }

  const ds::nn::Sequential<float> model{ds::nn::Flatten{3}};
  expect(model.at<ds::nn::Flatten>(0).start_dim == 3, "a layer has its type");
  expect(&model.at<ds::nn::ModuleBase>(0) == &model[0], "a layer has its base's type");
  expect(throws([&] { model.at<ds::nn::ReLU>(0); }), "a layer has no other type");
  return failures;
}
