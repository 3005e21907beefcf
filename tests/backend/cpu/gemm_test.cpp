#include <devsel/backend/cpu/gemm/gemm.hpp>

#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <thread>
#include <utility>
#include <vector>

#include "backend/cpu/gemm_problem.hpp"
#include "support/catch.hpp"
#include "support/cpu_fixtures.hpp"

namespace devsel::test::cpu_gemm {

using cpu_fixtures::supported_isas;
using detail::Gemm;
using detail::cpu::Isa;
using gemm_problem::Order;
using gemm_problem::Problem;
using gemm_problem::Sizes;

constexpr Order dense_orders[] = {Order::row_major, Order::column_major};
constexpr Order all_orders[] = {Order::row_major, Order::column_major, Order::padded_rows,
                                Order::scattered, Order::one_row,      Order::one_column};

template <class T>
void check_every_isa(Problem<T>& problem) {
  const auto [m, k, n, batch] = problem.sizes;
  for (const Isa isa : supported_isas()) {
    INFO(to_string(isa) << ": " << batch << " of " << m << " x " << k << " x " << n);
    REQUIRE(problem.count_wrong(problem.solve(isa)) == 0);
  }
}

template <class T, std::size_t Count>
void check_orders(Sizes sizes, const Order (&orders)[Count]) {
  for (const Order a_order : orders) {
    for (const Order b_order : orders) {
      CAPTURE(a_order, b_order);
      Problem<T> problem{sizes, a_order, b_order};
      check_every_isa(problem);
    }
  }
}

TEST_CASE("gemm multiplies a known pair of matrices", "[cpu][gemm]") {
  const float values[] = {1, 2, 3, 4, 5, 6};
  const float bias[] = {100, 200};
  std::vector<float> out(4);

  Gemm<float> gemm{1, 2, 2, 3, {values, 0, 3, 1}, {values, 0, 2, 1}, nullptr, out.data()};
  detail::run_on_cpu(gemm);
  CHECK(out == std::vector<float>{22, 28, 49, 64});

  gemm.bias = bias;
  detail::run_on_cpu(gemm);
  CHECK(out == std::vector<float>{122, 228, 149, 264});
}

TEMPLATE_TEST_CASE("gemm is right for every height and width of a tile", "[cpu][gemm]", float,
                   double) {
  for (std::int64_t m = 1; m <= 13; ++m) {
    for (std::int64_t n = 1; n <= 81; ++n) {
      Problem<TestType> problem{{.m = m, .k = 5, .n = n}};
      problem.has_bias = (m + n) % 3 != 0;
      check_every_isa(problem);
    }
  }
}

TEMPLATE_TEST_CASE("gemm is right for every remainder of the depth", "[cpu][gemm]", float, double) {
  for (std::int64_t k = 1; k <= 34; ++k) {
    check_orders<TestType>({.m = 7, .k = k, .n = 18}, dense_orders);
    check_orders<TestType>({.m = 1, .k = k, .n = 19}, dense_orders);
    check_orders<TestType>({.m = 19, .k = k, .n = 1}, dense_orders);
  }
}

TEMPLATE_TEST_CASE("gemm is right with a few long rows or columns", "[cpu][gemm]", float, double) {
  for (std::int64_t few = 1; few <= 17; ++few) {
    check_orders<TestType>({.m = few, .k = 110 + few, .n = 21}, dense_orders);
    check_orders<TestType>({.m = 21, .k = 110 + few, .n = few}, dense_orders);
  }
}

TEMPLATE_TEST_CASE("gemm takes operands with any strides", "[cpu][gemm]", float, double) {
  for (const Sizes sizes : {Sizes{13, 37, 70, 2}, Sizes{1, 37, 70, 2}, Sizes{70, 37, 1, 2},
                            Sizes{1, 70, 1, 3}, Sizes{9, 1, 33}, Sizes{1, 1, 1}}) {
    check_orders<TestType>(sizes, all_orders);
  }
}

TEMPLATE_TEST_CASE("gemm is right across the edges of its blocks", "[cpu][gemm]", float, double) {
  const ThreadCount one{1};
  for (const Sizes sizes :
       {Sizes{8, 1100, 67}, Sizes{7, 250, 1100}, Sizes{103, 530, 17}, Sizes{55, 300, 80},
        Sizes{3, 600, 131}, Sizes{1, 20, 9001}, Sizes{1, 9001, 3}, Sizes{5, 9001, 3},
        Sizes{9001, 20, 1}, Sizes{1100, 130, 17}, Sizes{23, 75, 301}}) {
    check_orders<TestType>(sizes, dense_orders);
  }
}

TEMPLATE_TEST_CASE("gemm shares one operand across a batch", "[cpu][gemm]", float, double) {
  for (const Order order : all_orders) {
    for (const std::int64_t m : {1, 5}) {
      CAPTURE(order);
      Problem<TestType> shared_b{{.m = m, .k = 9, .n = 20, .batch = 4}, order};
      shared_b.b.view.batch_stride = 0;
      check_every_isa(shared_b);

      Problem<TestType> shared_a{{.m = m, .k = 9, .n = 20, .batch = 4}, order};
      shared_a.a.view.batch_stride = 0;
      check_every_isa(shared_a);
    }
  }
}

TEST_CASE("gemm with no depth gives the bias, or zeros", "[cpu][gemm]") {
  const float bias[] = {7, 8};
  std::vector<float> out(8, -1);

  Gemm<float> gemm{2, 2, 2, 0, {nullptr, 9, 9, 1}, {nullptr, 9, 2, 1}, bias, out.data()};
  detail::run_on_cpu(gemm);
  CHECK(out == std::vector<float>{7, 8, 7, 8, 7, 8, 7, 8});

  gemm.bias = nullptr;
  detail::run_on_cpu(gemm);
  CHECK(out == std::vector<float>(8, 0));
}

TEST_CASE("gemm with an empty output writes nothing", "[cpu][gemm]") {
  for (const auto [m, k, n, batch] : {Sizes{0, 3, 3}, Sizes{3, 3, 0}, Sizes{3, 3, 3, 0}}) {
    float out = -1;
    detail::run_on_cpu(Gemm<float>{batch, m, n, k, {}, {}, nullptr, &out});
    CHECK(out == -1);
  }
}

TEST_CASE("a NaN or an infinity reaches only its own row or column of a gemm", "[cpu][gemm]") {
  Problem<float> problem{{.m = 7, .k = 9, .n = 19}};
  problem.a(0, 6, 8) = std::numeric_limits<float>::quiet_NaN();
  problem.b(0, 8, 18) = std::numeric_limits<float>::infinity();

  for (const Isa isa : supported_isas()) {
    const std::vector<float> out = problem.solve(isa);
    for (std::size_t i = 0; i < out.size(); ++i) {
      CAPTURE(isa, i);
      REQUIRE(std::isnan(out[i]) == (i / 19 == 6));
      REQUIRE(std::isinf(out[i]) == (i / 19 != 6 && i % 19 == 18));
    }
  }
}

TEMPLATE_TEST_CASE("gemm gives the same bits on any number of threads", "[cpu][gemm]", float,
                   double) {
  constexpr std::pair<Order, Order> layouts[] = {{Order::row_major, Order::column_major},
                                                 {Order::column_major, Order::row_major}};

  for (const Sizes sizes :
       {Sizes{61, 600, 83}, Sizes{400, 300, 10}, Sizes{2, 300, 701}, Sizes{1, 500, 1003},
        Sizes{1003, 500, 1}, Sizes{50, 90, 110, 3}, Sizes{9, 20, 17, 401}, Sizes{25, 200, 260}}) {
    for (const auto& [a_order, b_order] : layouts) {
      Problem<TestType> problem{sizes, a_order, b_order};
      for (const Isa isa : supported_isas()) {
        const ThreadCount one{1};
        const std::vector<TestType> alone = problem.solve(isa);
        REQUIRE(problem.count_wrong(alone) == 0);

        for (const int threads : {2, 3, 8}) {
          CAPTURE(sizes.m, sizes.k, sizes.n, problem.a.view.row_stride, problem.b.view.row_stride,
                  isa, threads);
          const ThreadCount several{threads};
          REQUIRE((problem.solve(isa) == alone));
        }
      }
    }
  }
}

TEST_CASE("a gemm is shared among threads when it is large enough", "[cpu][gemm]") {
  using detail::cpu::GemmSplit;
  const ThreadCount threads{4};

  CHECK(GemmSplit{1, 8, 8, 8, 4}.pieces() == 1);
  CHECK(GemmSplit{1, 512, 512, 512, 4}.pieces() == 4);
  CHECK(GemmSplit{1, 1, 4096, 4096, 4}.pieces() == 4);
  CHECK(GemmSplit{2, 512, 512, 512, 4}.pieces() == 4);

  const GemmSplit many_small{10'000, 8, 8, 8, 4};
  CHECK(many_small.pieces() == 10'000);
  CHECK(many_small.grain() > 1);
  CHECK(many_small.grain() <= 2'500);
}

TEST_CASE("gemm may be called from parallel_for and from several threads", "[cpu][gemm]") {
  const ThreadCount threads{3};
  const Isa isa = detail::cpu::active_isa();
  Problem<float> problem{{.m = 70, .k = 200, .n = 130}, Order::column_major, Order::column_major};
  const std::vector<float> expected = problem.solve(isa);
  REQUIRE(problem.count_wrong(expected) == 0);

  std::atomic<int> matches{0};
  const auto solve_each = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) matches += problem.solve(isa) == expected ? 1 : 0;
  };

  std::thread other{solve_each, 0, 10};
  detail::cpu::parallel_for(10, 1, solve_each);
  other.join();
  CHECK(matches == 20);
}

TEMPLATE_TEST_CASE("an integer gemm wraps around", "[cpu][gemm]", std::int32_t, std::int64_t,
                   std::uint8_t) {
  using T = TestType;
  constexpr T top = std::numeric_limits<T>::max();
  const T a[] = {1, 2, top, top};
  const T b_transposed[] = {3, 4, top, 1};
  const T bias[] = {10, 0};
  std::vector<T> out(4);

  detail::run_on_cpu(Gemm<T>{1, 2, 2, 2, {a, 0, 2, 1}, {b_transposed, 0, 1, 2}, bias, out.data()});

  // Modulo the type's range, top + 1 is its least value, 2 * top is -2, and top * top is 1.
  constexpr T least = std::numeric_limits<T>::min();
  CHECK(out == std::vector<T>{21, least + 1, static_cast<T>(least + 3), least});
}

}  // namespace devsel::test::cpu_gemm
