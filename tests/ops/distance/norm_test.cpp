#include <limits>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::norm_test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("norms agree with PyTorch", "[table]") {
  OpTable table{"ops/distance/norm_reference.txt"};
  const std::vector<Case> cubes = each_of({{1, 1, 1}, {3, 5, 2}, {2, 0, 3}});
  const std::vector<Case> pairs{
      {{{{4, 5}}, {{4, 5}}}}, {{{{3, 1, 5}}, {{4, 5}}}}, {{{{2, 3}}, {{2, 1}}}}};

  table.add<Floats>("a.norm()", each_of({{}, {0, 3}, {7, 61}}),
                    [](const auto& in) { return norm(in.a); });
  table.add<Floats>("torch.linalg.vector_norm(a, 1, (0, 2))", cubes,
                    [](const auto& in) { return norm(in.a, 1, {0, 2}); });
  table.add<Floats>("torch.linalg.vector_norm(a, 2, (0, 2))", cubes,
                    [](const auto& in) { return norm(in.a, 2, {0, 2}); });
  table.add<Floats>("torch.linalg.vector_norm(a, 3, (0, 2))", cubes,
                    [](const auto& in) { return norm(in.a, 3, {0, 2}); });
  table.add<Floats>("torch.linalg.vector_norm(a, 0.5, (0, 2))", cubes,
                    [](const auto& in) { return norm(in.a, 0.5, {0, 2}); });
  table.add<Floats>("torch.linalg.vector_norm(a, -1.5, (0, 2))", cubes,
                    [](const auto& in) { return norm(in.a, -1.5, {0, 2}); });
  table.add<Floats>("torch.linalg.vector_norm(a, torch.inf, (0, 2))", cubes,
                    [](const auto& in) { return norm(in.a, inf, {0, 2}); });
  table.add<Floats>("torch.linalg.vector_norm(a, -torch.inf, (0, 2))", cubes,
                    [](const auto& in) { return norm(in.a, -inf, {0, 2}); });
  table.add<Floats>("torch.linalg.vector_norm(a.detach(), 0, 1, True)", cubes,
                    [](const auto& in) { return norm(in.a.detach(), 0, 1, true); });
  table.add<Floats>("F.normalize(a)", cubes, [](const auto& in) { return normalize(in.a); });
  table.add<Floats>("F.normalize(a, 1, -1, 3)", cubes,
                    [](const auto& in) { return normalize(in.a, {.p = 1, .dim = -1, .eps = 3}); });
  table.add<Floats>("F.cosine_similarity(a, b)", pairs,
                    [](const auto& in) { return cosine_similarity(in.a, in.b); });
  table.add<Floats>("F.pairwise_distance(a, b)", pairs,
                    [](const auto& in) { return pairwise_distance(in.a, in.b); });
  table.add<Floats>("F.pairwise_distance(a, b, 1, 0.5, True)", pairs, [](const auto& in) {
    return pairwise_distance(in.a, in.b, {.p = 1, .eps = 0.5, .keepdim = true});
  });
  table.check();
}

TEMPLATE_TEST_CASE("a norm is right where its powers overflow or underflow", "", float, double) {
  using T = TestType;
  const double size = sizeof(T) == 4 ? GENERATE(1e30, 1e-30) : GENERATE(1e200, 1e-200);
  const auto x = (make<T>({3, -4}) * size).requires_grad_();

  norm(x).backward();
  check_values(norm(x) / size, {5});
  check_values(x.grad(), {0.6, -0.8});
  check_values(norm(x, 500) / size, {4});
  check_values(norm(x, -500) / size, {3});
  check_values(cosine_similarity(x, -x, {.dim = 0, .eps = 0}), {-1});
}

TEST_CASE("zeros get no gradient from a norm") {
  const double p = GENERATE(0.5, 1.0, 2.0, 3.0, inf);
  const auto x = make({{0, 0}, {0, -2}}).requires_grad_();
  sum(norm(x, p, 1) + norm(x, 0, 1) + norm(x, -1, 1)).backward();
  check_values(norm(x, p, 1), {0, 2});
  check_values(norm(x, 0, 1), {0, 1});
  check_values(x.grad(), {0, 0, 0, -1});
  check_values(normalize(x, {.p = p}), {0, 0, 0, -1});
}

TEST_CASE("a norm takes infinity and NaN") {
  const auto x = make({{inf, 2}, {nan, 2}});
  check_values(norm(x, 3, 1), {inf, nan});
  check_values(norm(x, -3, 1), {2, nan});
}

TEST_CASE("a norm names a bad option or shape") {
  const auto x = counting({2, 3});
  CHECK_ERROR(Error, "norm: p must not be NaN", norm(x, nan));
  CHECK_ERROR(ShapeError, "norm: shape [0] has no elements", norm(counting({0}), inf));
  CHECK_ERROR(ShapeError, "normalize: dimension 1", normalize(x[0]));
  CHECK_ERROR(Error, "normalize: eps must be", normalize(x, {.eps = -1}));
  CHECK_ERROR(ShapeError, "cosine_similarity: shapes [2, 3] and [3, 2]",
              cosine_similarity(x, x.t()));
  CHECK_ERROR(ShapeError, "pairwise_distance: shapes [2, 3] and [3, 2]",
              pairwise_distance(x, x.t()));
}

}  // namespace devsel::test::norm_test
