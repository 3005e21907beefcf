#include <cstdint>
#include <tuple>

#include "support/op_table.hpp"
#include "support/process.hpp"

namespace devsel::test::random_test {

TEST_CASE("one seed gives the same random tensors on every device and thread count") {
  Floats::for_each([]<class T>() {
    const auto draw = [](Device where, int threads) {
      const ThreadCount count{threads};
      manual_seed(7);
      return std::tuple{rand<T>({70001}, where), randn<T>({999}, where),
                        randint(-5, 5, {99}, where)};
    };
    const auto [uniform, normal, integers] = draw(device(), 2);
    const auto [cpu_uniform, cpu_normal, cpu_integers] = draw("cpu", 1);
    check_close(uniform, cpu_uniform, {});
    check_close(normal, cpu_normal);
    check_close(integers, cpu_integers);
  });
}

// Each margin is five standard errors.
TEST_CASE("random tensors have the right distributions") {
  manual_seed(1);
  const auto uniform = rand({40000}, device());
  CHECK(min(uniform).item() >= 0);
  CHECK(max(uniform).item() < 1);
  CHECK(mean(uniform).item() == Catch::Approx(0.5).margin(0.0073));

  const auto normal = randn({40000}, device());
  CHECK(mean(normal).item() == Catch::Approx(0).margin(0.025));
  CHECK(var(normal).item() == Catch::Approx(1).margin(0.036));
  CHECK(mean((abs(normal) < 1).to<float>()).item() == Catch::Approx(0.6827).margin(0.012));

  const auto dice = randint(1, 7, {600}, device());
  CHECK(min(dice).item() == 1);
  CHECK(max(dice).item() == 6);
  CHECK_ERROR(Error, "does not fit in uint8", randint<std::uint8_t>(300, {1}));
}

TEST_CASE("the generator moves on and can be put back") {
  const auto state = get_rng_state();
  const auto first = rand({4}, device());
  CHECK_FALSE(equal(rand({4}, device()), first));
  set_rng_state(state);
  CHECK(equal(rand({4}, device()), first));
}

}  // namespace devsel::test::random_test
