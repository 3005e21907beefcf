#include <cstdint>

#include "support/device.hpp"

namespace devsel::test::narrow_layers_test {

using Narrows = detail::TypeList<Half, BFloat16, Int8Blocks>;

template <class W>
struct Tied : nn::Module<Tied<W>> {
  nn::Embedding<float, W> embed{2, 3};
  nn::Linear<float, W> head{3, 2};

  Tied() { head.weight = embed.weight; }

  Tensor<float> forward(const Tensor<std::int64_t>& ids) const { return head(embed(ids)); }

  void members(nn::Members& m) override {
    m.child("embed", embed);
    m.child("head", head);
  }
};

StateDict float_state() {
  return {{"embed.weight", tensor({{127, 0, 1}, {2, -127, 0}}, "cpu")},
          {"head.bias", tensor({1, 2}, "cpu")}};
}

void check_logits(const auto& model) {
  check_close(values_of(model(make<std::int64_t>({0, 1}))), {16131, 256, 255, 16135}, {0, 0.5});
}

TEST_CASE("a narrow model loads float weights, and then its own state as it is") {
  Narrows::for_each([]<class W>() {
    auto model = Tied<W>{}.to(device());
    model.load_state_dict(float_state());
    check_logits(model);

    auto other = [] {
      const DefaultDevice shapes_only{"meta"};
      return Tied<W>{};
    }();
    const StateDict state = model.state_dict();
    other.load_state_dict(state, /*strict=*/true, /*assign=*/true);
    check_logits(other);
    CHECK(handle_of(other.state_dict()["head.weight"])->storage ==
          handle_of(state["embed.weight"])->storage);
  });
}

TEST_CASE("narrow weights are frozen, and a low-rank update trains beside them") {
  Narrows::for_each([]<class W>() {
    manual_seed(0);
    auto base = nn::Linear<float, W>{4, 4, false}.to(device());
    auto update = nn::Linear<float>{4, 4, false}.to(device());
    CHECK(base.parameters().empty());

    const auto x = eye(4, device());
    optim::SGD optimizer{update.parameters(), {.lr = 2}};
    const auto loss = [&] { return mse_loss(base(update(x)) + update(x), x); };
    const float first = loss().item();
    for (int step = 0; step < 20; ++step) {
      optimizer.zero_grad();
      loss().backward();
      optimizer.step();
    }
    CHECK(loss().item() < first / 4);
  });
}

TEST_CASE("a weight that is not finite, or does not fit, is refused by name and changes nothing") {
  Narrows::for_each([]<class W>() {
    auto model = Tied<W>{}.to(device());
    model.load_state_dict(float_state());

    StateDict state{{"embed.weight", ones({2, 3}) / 0}, {"head.bias", zeros({2})}};
    CHECK_ERROR(Error, "\"embed.weight\": a weight is not finite", model.load_state_dict(state));
    state.set("embed.weight", ones({2, 4}));
    CHECK_ERROR(ShapeError, "expected weights of shape [2, 3], but got float32 of shape [2, 4]",
                model.load_state_dict(state));
    check_logits(model);
  });

  nn::Linear<float, Half> layer{1, 1, false};
  CHECK_ERROR(Error, "beyond float16's 65504",
              layer.load_state_dict({{"weight", full({1, 1}, 1e5)}}));
}

TEST_CASE("a narrow layer prints the type of its weights") {
  CHECK(nn::Linear<float, BFloat16>{3, 2}.str() ==
        "Linear(in_features=3, out_features=2, bias=True, weight=bfloat16)");
  CHECK(nn::Embedding<float, Int8Blocks>{5, 2}.str() == "Embedding(5, 2, weight=int8 blocks)");
}

}  // namespace devsel::test::narrow_layers_test
