#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

#include "graph/cases.hpp"

namespace devsel::test::exported_precision_test {

TEST_CASE("a model that was exported in bfloat16 runs and has gradients in it") {
  const auto model = exported(GENERATE("in_bfloat16", "in_bfloat16_core"));
  const Outputs out = model(make<BFloat16>({{2, 0}}));
  check_close(out[0], make<BFloat16>({{2, 4}}));
  check_close(out[1], make<BFloat16>({{0.1192, 0.8808}}));
  check_close(out[2], make<BFloat16>(std::exp(1.0) + std::exp(2.0)));
  check_close(out[3], make<bool>({{false, true}}));

  sum(out.get<BFloat16>(0)).backward();
  check_close(model.parameters().at(0).grad(), make<BFloat16>({{2, 0}, {2, 0}}));
}

TEST_CASE("an exported autocast block gives the types that it gave in Python") {
  const Outputs out = exported("under_autocast")(make({{0, 1}}));
  check_close(out[0], make<BFloat16>({{1}}), {});
  check_close(out[1], make({{1 + 0x1p-10}}), {});
}

TEMPLATE_TEST_CASE("load_exported narrows the matrices that it can", "", Half, BFloat16,
                   Int8Blocks) {
  auto model = load_exported<TestType>(exported_file("narrowable"), device());
  const auto ids = make<std::int64_t>({0, 1});
  const Outputs out = model(ids);
  check_close(out[0], make({{16131, 256}, {255, 16135}}), {1e-4, 0});

  // The other weight is also summed, so it stays a float parameter.
  StateDict state = model.state_dict();
  CHECK(state["other.weight"].dtype() == DType::float32);
  CHECK(state["head.weight"].dtype() == dtype_of<detail::StoredAs<TestType>>);
  CHECK(model.parameters().size() == 3);
  sum(out.get<float>(0)).backward();
  for (const auto& [name, parameter] : model.named_parameters()) {
    if (name == "head.bias") check_values(parameter.grad(), {2, 2});
  }

  for (const char* name : {"head.weight", "embed.weight"}) state.set(name, zeros({2, 3}));
  model.load_state_dict(state);
  check_values(model(ids)[0], {1, 2, 1, 2});
}

TEST_CASE("load_exported says when it can narrow nothing") {
  CHECK_ERROR(Error, "run_decompositions()", load_exported<Half>(exported_file("narrowable_core")));
}

}  // namespace devsel::test::exported_precision_test
