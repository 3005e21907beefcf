#include <cstdint>
#include <random>

#include "support/op_table.hpp"

namespace devsel::test::view_test {

TEST_CASE("views and copies agree with PyTorch", "[table]") {
  OpTable table{"tensor/view_reference.txt"};
  const std::vector<Case> cubes{{{{{2, 3, 4}}, {{4}}}}, {{{{3, 50, 4}}, {{4}}}}};

  table.add<AllTypes>("a.transpose(0, -1).contiguous()", cubes,
                      [](const auto& in) { return in.a.transpose(0, -1).contiguous(); });
  table.add<Floats>("a.permute(1, 2, 0).reshape(-1, 2)", cubes,
                    [](const auto& in) { return in.a.permute({1, 2, 0}).reshape({-1, 2}); });
  table.add<Floats>("a[:, 1:-1, ::3]", cubes,
                    [](const auto& in) { return in.a.slice(1, 1, -1).slice(2, 0, 99, 3); });
  table.add<Floats>("a[:, 2:1]", cubes, [](const auto& in) { return in.a.slice(1, 2, 1); });
  table.add<Floats>("a[1, :, -1]", cubes, [](const auto& in) { return in.a[1].select(1, -1); });
  table.add<Floats>("a.narrow(2, -3, 2)", cubes,
                    [](const auto& in) { return in.a.narrow(2, -3, 2); });
  table.add<Floats>("a[:, :1].expand(2, -1, 5, 4)", cubes,
                    [](const auto& in) { return in.a.slice(1, 0, 1).expand({2, -1, 5, 4}); });
  table.add<Floats>("a.unsqueeze(1).unsqueeze(-1).squeeze(1)", cubes,
                    [](const auto& in) { return in.a.unsqueeze(1).unsqueeze(-1).squeeze(1); });
  table.add<Floats>("a.flatten(1).t() * 2", cubes,
                    [](const auto& in) { return in.a.flatten(1).t() * 2; });
  table.add<Floats>("a.clone().copy_(b)", cubes,
                    [](const auto& in) { return in.a.clone().copy_(in.b); });
  table.add<Floats>("[y := a * 2, y[1].mul_(b), y[:, 0].fill_(3)][0]", cubes, [](const auto& in) {
    auto y = in.a * 2;
    y[1].mul_(in.b);
    y.select(1, 0).fill_(3);
    return y;
  });
  table.add<Floats>("[y := a * 2, v := y[0], y.add_(b)][1]", cubes, [](const auto& in) {
    auto y = in.a * 2;
    auto v = y[0];
    y += in.b;
    return v;
  });
  table.add<Floats>("[y := torch.zeros_like(a), y[1].copy_(b)][0]", cubes, [](const auto& in) {
    auto y = zeros_like(in.a);
    y[1].copy_(in.b);
    return y;
  });
  table.check();
}

TEST_CASE("a view shares memory and a clone does not") {
  const auto x = counting({2, 3});
  const auto copy = x.clone();
  x.t().select(0, 2).fill_(-1);
  check_values(x, {0, 1, -1, 3, 4, -1});
  check_values(copy, {0, 1, 2, 3, 4, 5});
}

TEST_CASE("reshape copies only where strides cannot express the new shape") {
  const auto x = counting({4, 6});
  CHECK(x.slice(1, 0, 4).reshape({2, 2, 2, 2}).data_ptr() == x.data_ptr());
  CHECK(x.slice(1, 0, 6, 2).reshape({12}).strides() == Shape{2});
  CHECK(x.t().reshape({24}).data_ptr() != x.data_ptr());
  CHECK_ERROR(ShapeError, "cannot be viewed as [24]; use reshape", x.t().view({24}));
}

TEST_CASE("any chain of views reshapes to the same elements in the same order") {
  std::mt19937 random{5};
  const auto below = [&](std::int64_t bound) {
    return static_cast<std::int64_t>(random() >> 1) % bound;
  };

  for (int trial = 0; trial < 200; ++trial) {
    auto x = counting<std::int32_t>({4, 6, 2, 6}).transpose(below(4), below(4));
    x = x.slice(below(4), below(2), 6, 1 + below(2));

    Shape target;
    for (std::int64_t rest = x.numel(); target.dim() < 3; rest /= target[-1]) {
      const std::int64_t size = 1 + below(6);
      target.push_back(rest % size == 0 ? size : 1);
    }
    target.push_back(-1);
    INFO(x.shape() << " with strides " << x.strides() << " as " << target);
    REQUIRE(x.reshape(target).to_vector() == x.to_vector());
  }
}

TEST_CASE("a bad view names the op and the values") {
  const auto x = counting({2, 3});
  CHECK_ERROR(ShapeError, "select: index 3 is out of range for dimension 1 of shape [2, 3]",
              x.select(1, 3));
  CHECK_ERROR(ShapeError, "select: index -3", x[-3]);
  CHECK_ERROR(ShapeError, "select: the tensor has no dimensions", make(1)[0]);
  CHECK_ERROR(ShapeError, "transpose: dimension 2", x.transpose(0, 2));
  CHECK_ERROR(ShapeError, "permute: [0, 0]", x.permute({0, 0}));
  CHECK_ERROR(ShapeError, "permute: [0]", x.permute({0}));
  CHECK_ERROR(ShapeError, "step must be positive", x.slice(0, 0, 2, 0));
  CHECK_ERROR(ShapeError, "narrow: 3 elements from 1", x.narrow(1, 1, 3));
  CHECK_ERROR(ShapeError, "expand: shape [2, 3] does not expand to [4, 3]", x.expand({4, 3}));
  CHECK_ERROR(ShapeError, "does not expand to [3]", x.expand({3}));
  CHECK_ERROR(ShapeError, "reshape: shape [4, -1] cannot hold the 6 elements", x.reshape({4, -1}));
  CHECK_ERROR(ShapeError, "only one size", x.reshape({-1, -1}));
  CHECK_ERROR(ShapeError, "could be any size", x.slice(0, 0, 0).reshape({0, -1}));
  CHECK_ERROR(ShapeError, "item: the tensor has 6 elements", x.item());
}

TEST_CASE("an update reads a source that overlaps its target before it writes") {
  for (const std::int64_t rows : {1, 2}) {
    const auto x = counting({rows, 4});
    x.slice(1, 1) += x.slice(1, 0, -1);
    check_values(x[0], {0, 1, 3, 5});
    x.slice(1, 1).copy_(x.slice(1, 0, -1));
    check_values(x[0], {0, 0, 1, 3});
  }
}

TEST_CASE("libtorch's spellings of item, data_ptr, min and max work") {
  CHECK(make(2.75).item<float>() == 2.75F);
  CHECK(make(-2.75).item<int>() == -2);
  CHECK(AnyTensor{make<std::int64_t>(3)}.item<double>() == 3);
  CHECK_ERROR(Error, "item: the value 300 does not fit", make(300).item<std::uint8_t>());
  CHECK_ERROR(Error, "does not fit", make(0x1p31).item<int>());
  CHECK(*tensor(4, "cpu").data_ptr<float>() == 4);
  check_values(min(make({1, 4}), make({3, 2})), {1, 2});
  check_values(max(make({1, 4}), make({3, 2})), {3, 4});
}

}  // namespace devsel::test::view_test
