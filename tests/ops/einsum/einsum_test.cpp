#include <string_view>
#include <utility>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::einsum_test {

TEST_CASE("einsum agrees with PyTorch", "[table]") {
  OpTable table{"ops/einsum/reference.txt"};
  const std::pair<const char*, std::vector<Shape>> rows[] = {
      {"ii", {{3, 3}}},
      {"iji->ji", {{3, 2, 3}}},
      {"ba", {{2, 3}}},
      {"...j->...", {{2, 1, 4}}},
      {"i,j", {{3}, {4}}},
      {"ij,ij->", {{2, 3}, {1, 3}}},
      {"bij,bjk->bik", {{2, 3, 4}, {2, 4, 5}}},
      {"bqhd, bkhd -> bhqk", {{2, 3, 2, 4}, {2, 5, 2, 4}}},
      {"...ij,...j", {{2, 1, 3, 4}, {5, 4}}},
      {"ij,jk", {{2, 0}, {0, 3}}},
      {",i->i", {{}, {3}}},
      {"bn,anm,bm->ba", {{2, 5}, {3, 5, 4}, {2, 4}}},
      {"ix,i,iy->", {{3, 2}, {3}, {3, 4}}}};

  for (const auto& [text, shapes] : rows) {
    Case operands;
    for (const Shape& shape : shapes) operands.values.push_back({shape, -1, 1});
    table.add<Floats>(fmt::format("torch.einsum('{}', {})", text,
                                  std::string_view{"a, b, c"}.substr(0, (3 * shapes.size()) - 2)),
                      {operands}, [equation = text, count = shapes.size()](const auto& in) {
                        std::vector tensors{in.a, in.b, in.c};
                        tensors.resize(count);
                        return einsum(equation, tensors);
                      });
  }

  const auto matrices = [](const Shape& a, const Shape& b) { return Case{{{a}, {b}, {{b[-1]}}}}; };
  table.add<Floats>("torch.outer(a, b) * torch.dot(b, c)", {matrices({2}, {3})},
                    [](const auto& in) { return outer(in.a, in.b) * dot(in.b, in.c); });
  table.add<Floats>("torch.bmm(a, b)", {matrices({2, 3, 1}, {2, 1, 2})},
                    [](const auto& in) { return bmm(in.a, in.b); });
  table.add<Floats>("torch.addmm(c, a, b, beta=2, alpha=3)", {matrices({2, 3}, {3, 4})},
                    [](const auto& in) { return addmm(in.c, in.a, in.b, {2, 3}); });
  table.check();
}

TEST_CASE("einsum chooses an order whose intermediate results are small") {
  // From left to right, the first product would take a terabyte.
  const auto tall = ones({1 << 19, 2}, "cpu");
  CHECK(einsum("ij,kj,kl->il", tall, tall, tall)[0].to_vector() == std::vector<float>(2, 1 << 20));
}

TEST_CASE("an equation that does not fit is explained") {
  const auto x = counting({2, 3});
  CHECK_ERROR(ShapeError, "has 2 terms, but there are 1 operands", einsum("ij,jk", x));
  CHECK_ERROR(ShapeError, "has the term \"i\" for shape [2, 3]", einsum("i", x));
  CHECK_ERROR(ShapeError, "has the term \"ijk...\"", einsum("ijk...", x));
  CHECK_ERROR(ShapeError, "another size elsewhere", einsum("ij,jk", x, x));
  CHECK_ERROR(ShapeError, "another size elsewhere", einsum("ii", x));
  CHECK_ERROR(ShapeError, "has 'k' in its output", einsum("ij->k", x));
  CHECK_ERROR(ShapeError, "only letters", einsum("i1", x));
  CHECK_ERROR(ShapeError, "mm: shapes [2, 3] and [3] must have 2 and 2 dimensions", mm(x, x[0]));
}

}  // namespace devsel::test::einsum_test
