#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "graph/cases.hpp"

namespace devsel::test::exported_inputs_test {

AnyTensor integer(std::int64_t value) { return full<std::int64_t>({}, value, "cpu"); }

TEST_CASE("an exported model takes and gives every dtype") {
  using enum DType;
  const std::vector<DType> dtypes{float32, float64, float16, bfloat16, int32,
                                  int64,   uint8,   int8,    boolean};
  const Outputs out = exported("dtypes")(example_inputs("dtypes"));
  REQUIRE(out.size() == 10);
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    CHECK(out[i].dtype() == dtypes[i]);
    check_values(out[i], {0, 1});
  }
  check_values(out.get<double>("1"), {0, 9});
}

TEST_CASE("nested and keyword inputs are flattened, without None and constants") {
  const auto model = exported("containers");
  check_values(model(example_inputs("containers"))[0], {2.5, 5, 7.5, 10, 12.5});
  CHECK_ERROR(Error, "takes 5 inputs (batch_b, batch_a_0, batch_a_3, extra, mask), but was given 1",
              model(make({1})));
}

TEST_CASE("outputs are named for their places in what Python returned") {
  const Outputs out = exported("outputs")(make({0, 10}));
  CHECK(out.names() == Names{"tuple.0", "tuple.2.0", "pair.low", "pair.high", "result.logits",
                             "by_number.7", "ordered.z", "default.key", "numbers.0", "numbers.1",
                             "numbers.2"});
  for (int i = 0; i < 8; ++i) check_values(out[i], {0.0 + i, 10.0 + i});
  CHECK(out.get<std::int64_t>("numbers.0").item() == 3);
  CHECK(out.get<double>("numbers.1").item() == 0.5);
  CHECK(out.get<bool>("numbers.2").item());

  CHECK_ERROR(Error, R"(their names are "tuple.0", "tuple.2.0")", out["logits"]);
  CHECK_ERROR(Error, "no output 11", out[11]);
  CHECK_ERROR(Error, "no output -1", out[-1]);
  CHECK_ERROR(Error, "float32", out.get<double>(0));
}

TEST_CASE("a wrong input is named, with what is allowed") {
  const auto model = exported("linear");
  CHECK_ERROR(Error, R"("x" must be float32, but is float64)", model(counting<double>({1, 2})));
  CHECK_ERROR(Error, R"("x" is undefined)", model(Tensor<float>{}));
  CHECK_ERROR(ShapeError, "must be float32 [s77, 2], but has shape [2]", model(counting({2})));
  CHECK_ERROR(ShapeError, "with dynamic_shapes", model(counting({2, 3})));
  CHECK_ERROR(ShapeError, "s77 must be at most 64", model(counting({65, 2})));
  CHECK_ERROR(DeviceError, R"("x" is on meta)", model(empty({1, 2}, "meta")));
  for (const int batch : {0, 1, 64}) CHECK(model(counting({batch, 2}))[0].size(0) == batch);
}

TEST_CASE("a dynamic integer is a tensor with no dimensions, and has a range") {
  const auto model = exported("dynamic_int");
  check_values(model(example_inputs("dynamic_int"))[0], {0, 1, 2});
  const Outputs out = model(counting({8}), integer(5));
  check_values(out[0], {0, 1, 2, 3, 4});
  check_values(out[1], {10});

  CHECK_ERROR(ShapeError, "but is 7, and s24 must be from 3 to 6",
              model(counting({8}), integer(7)));
  CHECK_ERROR(ShapeError, "from 3 to 6", model(counting({8}), integer(2)));
  CHECK_ERROR(ShapeError, "has shape [1]", model(counting({8}), make<std::int64_t>({4})));
}

TEST_CASE("a derived size must follow its formula") {
  const auto model = exported("derived");
  check_values(model(counting({9}), counting({4}))[0], {1, 4, 7, 10});
  CHECK_ERROR(ShapeError, "no whole s76 gives 8", model(counting({8}), counting({4})));
  CHECK_ERROR(ShapeError, "an earlier size made s76 4", model(counting({9}), counting({3})));
  CHECK_ERROR(ShapeError, "from 3 to 6", model(counting({5}), counting({2})));
}

TEST_CASE("a size may be the product or the sum of others") {
  const auto model = exported("related");
  check_values(model(counting({4}), counting({2, 2}), counting({4}))[1], {0, 2, 2, 5});
  CHECK_ERROR(ShapeError, "flat.size(0) == grid.size(0) * grid.size(1)",
              model(counting({1}), counting({2, 2}), counting({4})));
}

TEST_CASE("Dim.AUTO and Dim.DYNAMIC admit a batch of one") {
  const std::string name = GENERATE("automatic", "automatic_core");
  const Outputs out = exported(name)(make({{1, 2}}), make({{10, 20}}));
  check_values(out[0], {33, 66});
  check_values(out[1], {3});
  // Decomposition fixes the dimensions that are squeezed.
  if (name == "automatic") CHECK(out[1].dim() == 0);
}

TEST_CASE("a condition on which PyTorch relied is checked, wherever the input is") {
  const auto model = exported("guards");
  std::vector<AnyTensor> inputs(4, counting({6}));
  check_values(model(inputs)[0], {15, 15, 15, 15});

  inputs[GENERATE(0U, 1U, 2U, 3U)] = counting({5});
  CHECK_ERROR(ShapeError, ".size(0) % 2 == 0; but here", model(inputs));
}

TEST_CASE("the conditions of a strict export are checked") {
  const auto model = exported("strict_guards");
  check_values(model(counting({3}), counting({4}))[0], {9});
  CHECK_ERROR(ShapeError, "y.size(0) % 2 == 0", model(counting({4}), counting({3})));
}

TEST_CASE("a condition that cannot be read is refused, not skipped") {
  CHECK_ERROR(FormatError, "devsel cannot check",
              edited("dynamic_int", "L['count'] >= 2", "prime(L['count'])"));
}

TEST_CASE("a graph changes the caller's input as Python did") {
  const auto model = exported(GENERATE("changes_input", "changes_input_core"));
  const Tensor<float> x = GENERATE(false, true) ? make({{0, 2}, {1, 3}}).t() : counting({2, 2});
  const Outputs out = model(x);
  check_values(out[0], {0, 1, 2, 3});
  check_values(out[1], {26});
  check_values(x, {10, 11, 2, 3});
}

TEST_CASE("a file without example inputs says so") {
  Archive archive{exported_file("linear")};
  archive.entries.at("archive/data/sample_inputs/model.pt").clear();
  const TemporaryFolder folder;
  CHECK_ERROR(FormatError, "without its example inputs",
              load_example_inputs(folder.holding(archive.bytes())));
  check_values(exported(archive)(make({{1, 2}}))[0], {6, 2});
}

}  // namespace devsel::test::exported_inputs_test
