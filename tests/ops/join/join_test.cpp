#include <cstdint>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::join_test {

Case shapes(const std::vector<Shape>& list) {
  Case inputs;
  for (const Shape& shape : list) inputs.values.push_back({shape});
  return inputs;
}

TEST_CASE("joining and splitting agree with PyTorch", "[table]") {
  OpTable table{"ops/join/reference.txt"};
  table.add<AllTypes>("torch.cat([a, b])",
                      {shapes({{2}, {3}}), shapes({{0, 3}, {2, 3}}), shapes({{2, 0}, {1, 0}}),
                       shapes({{3, 101}, {2, 101}})},
                      [](const auto& in) { return cat({in.a, in.b}); });
  table.add<Floats>("torch.cat([a, b, a, c], -2)", {shapes({{2, 1, 3}, {2, 0, 3}, {2, 4, 3}})},
                    [](const auto& in) { return cat(std::vector{in.a, in.b, in.a, in.c}, -2); });
  table.add<Floats>("torch.cat([a.detach(), b], 1)", {shapes({{2, 2}, {2, 3}})},
                    [](const auto& in) { return cat({in.a.detach(), in.b}, 1); });

  table.add<Floats>("torch.stack([a, b])", edge_cases(2),
                    [](const auto& in) { return stack({in.a, in.b}); });
  table.add<Floats>("torch.stack([a, b, c], -1)", {shapes({{2, 3}, {2, 3}, {2, 3}})},
                    [](const auto& in) { return stack(std::vector{in.a, in.b, in.c}, -1); });

  table.add<Floats>("torch.split(a, 3, 1)[-1]",
                    {shapes({{2, 7}}), shapes({{2, 6}}), shapes({{2, 0}})},
                    [](const auto& in) { return split(in.a, 3, 1).back(); });
  table.add<Floats>("torch.split(a, [1, 0, 3, 1])[2]", {shapes({{5, 2}})},
                    [](const auto& in) { return split(in.a, {1, 0, 3, 1})[2]; });
  table.add<Floats>("torch.cat(torch.chunk(a, 4, -1)[::-1], -1)",
                    {shapes({{2, 8}}), shapes({{2, 9}}), shapes({{3}})}, [](const auto& in) {
                      const auto pieces = chunk(in.a, 4, -1);
                      return cat(std::vector(pieces.rbegin(), pieces.rend()), -1);
                    });
  table.check();
}

TEST_CASE("pieces are views, and a join is a copy") {
  const auto x = counting({4});
  const auto joined = cat({x});
  chunk(x, 2)[1].fill_(9);

  check_values(x, {0, 1, 9, 9});
  check_values(joined, {0, 1, 2, 3});
}

TEST_CASE("chunk gives as many pieces as PyTorch does") {
  CHECK(chunk(counting({6}), 4).size() == 3);
  CHECK(chunk(counting({2}), 5).size() == 2);
  CHECK(chunk(counting({0}), 3).size() == 3);
}

TEST_CASE("tensors that cannot be joined or split are named") {
  const auto x = counting({2, 3});
  CHECK_ERROR(ShapeError, "cat: the list of tensors is empty", cat(std::vector<Tensor<float>>{}));
  CHECK_ERROR(ShapeError, "cat: tensor 1 has shape [3, 2] and tensor 0 has shape [2, 3]",
              cat({x, x.t()}));
  CHECK_ERROR(ShapeError, "cat: tensor 2 has shape [3]", cat({x, x, x[0]}, 1));
  CHECK_ERROR(ShapeError, "cat: the tensor has no dimensions", cat({make(1), make(2)}));
  CHECK_ERROR(ShapeError, "stack: tensor 1 has shape [3, 2]", stack({x, x.t()}));
  CHECK_ERROR(ShapeError, "stack: dimension 3", stack({x, x}, 3));
  CHECK_ERROR(ShapeError, "do not make up dimension 1 of shape [2, 3]", split(x, {1, 1}, 1));
  CHECK_ERROR(ShapeError, "do not make up", split(x, {3, -1}));
  CHECK_ERROR(ShapeError, "cannot be cut into pieces of 0", split(x, 0));
  CHECK_ERROR(ShapeError, "chunk: chunks must be positive, but is 0", chunk(x, 0));
}

TEST_CASE("tensors on different devices are not joined", "[cuda]") {
  const auto x = counting({2});
  CHECK_ERROR(DeviceError, "cat: operands are on different devices", cat({x, x.cpu()}));
}

}  // namespace devsel::test::join_test
