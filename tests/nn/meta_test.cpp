#include <cstdint>

#include "support/device.hpp"

namespace devsel::test::meta_test {

struct Tied : nn::Module<Tied> {
  nn::Embedding<float> embed;
  nn::Linear<float> head;

  explicit Tied(std::int64_t size) : embed{size, size}, head{size, size} {
    head.weight = embed.weight;
  }
  Tensor<float> forward(const Tensor<std::int64_t>& ids) const { return head(embed(ids)); }

  void members(nn::Members& m) override {
    m.child("embed", embed);
    m.child("head", head);
  }
};

Tied on_meta(std::int64_t size) {
  const DefaultDevice scope{"meta"};
  return Tied{size};
}

TEST_CASE("a model on meta takes no memory and no random numbers, and gives shapes") {
  const auto before = get_rng_state();
  const Tied model = on_meta(1 << 22);  // 64 TiB
  const auto logits = model(zeros<std::int64_t>({3}, "meta"));
  sum(logits).backward();

  CHECK(equal(get_rng_state(), before));
  CHECK(logits.detach().str() == "tensor(..., device='meta', size=(3, 4194304))");
  CHECK(model.head.bias.grad().device() == "meta");
}

TEST_CASE("reading a meta tensor is a clear error") {
  const auto x = counting({1}).to("meta");
  const char* message = "a tensor on \"meta\" has no values";
  CHECK_ERROR(DeviceError, message, x.item());
  CHECK_ERROR(DeviceError, message, x.to_vector());
  CHECK_ERROR(DeviceError, message, x.data_ptr());
  CHECK_ERROR(DeviceError, message, x.to(device()));
  CHECK_ERROR(DeviceError, message, counting({1}).copy_(x));
  CHECK_ERROR(DeviceError, message, nonzero(x));
  CHECK_ERROR(DeviceError, message, on_meta(1).load_state_dict(Tied{1}.state_dict()));
  CHECK_ERROR(DeviceError, "different devices", x + counting({1}));
  CHECK_ERROR(DeviceError, "nothing can be computed", select_device("meta"));
}

TEST_CASE("assign takes the state's tensors as they are, and keeps ties") {
  Tied model = on_meta(2);
  optim::SGD optimizer{model.parameters(), {.lr = 1}};
  const auto table = counting({2, 2});
  model.load_state_dict({{"head.weight", table}, {"head.bias", make<double>({1, 2})}}, true,
                        /*assign=*/true);
  CHECK(model.embed.weight.data_ptr() == table.data_ptr());

  const auto logits = model(make<std::int64_t>({1}));
  check_values(logits, {4, 15});
  sum(logits).backward();
  optimizer.step();
  check_values(model.head.bias, {0, 1});
}

TEST_CASE("assign does not tie what the model keeps apart") {
  nn::LayerNorm<float> norm{2};
  const auto values = make({1, 2});
  norm.load_state_dict({{"weight", values}, {"bias", values}}, true, true);
  nn::init::constant_(norm.bias, 0);
  check_values(norm.weight, {1, 2});
}

TEST_CASE("to_empty gives a meta model memory") {
  Tied model = on_meta(2).to_empty(device());
  nn::init::constant_(model.embed.weight, 3);
  check_values(model.head.weight, {3, 3, 3, 3});
  CHECK(model.head.bias.device() == device());
}

}  // namespace devsel::test::meta_test
