#include <algorithm>
#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "graph/cases.hpp"
#include "graph/mutation.hpp"

namespace devsel::test::exported_damaged_test {

std::string repeated(int count, const std::string& pattern) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

/// Loading may throw a FormatError, and running any Error. Anything else fails the test.
bool loads(const std::filesystem::path& path, const std::vector<AnyTensor>& inputs) {
  std::optional<nn::Exported> model;
  try {
    model = load_exported(path, device());
  } catch (const FormatError&) {
    return false;
  }
  CHECK(!model->str().empty());

  // A bad index would leave a GPU with a fault for the next test.
  if (device().is_cuda()) return true;
  try {
    (*model)(inputs);
  } catch (const Error& error) {
    CHECK(*error.what() != '\0');
  }
  return true;
}

TEST_CASE("a model with changed JSON is refused, fails or runs, and never crashes") {
  const std::string name = GENERATE("linear", "weights", "layouts", "cond", "blocks", "cache_core",
                                    "guards", "outputs", "dynamic_int", "batch_norm");
  const Archive original{exported_file(name)};
  const std::vector<AnyTensor> inputs = example_inputs(name);
  const TemporaryFolder folder;
  std::mt19937 random{5};

  constexpr int trials = 200;
  int loaded = 0;
  for (int trial = 0; trial < trials; ++trial) {
    CAPTURE(name, trial);
    Archive archive = original;
    std::string edit(edit_size, '\0');
    std::ranges::generate(edit, [&] { return static_cast<char>(random()); });
    apply_edit(trial % 8 == 0 ? archive.weights() : archive.graph(), edit, "(");
    loaded += loads(folder.holding(archive.bytes()), inputs) ? 1 : 0;
  }
  CHECK((loaded > 0 && loaded < trials));
}

TEST_CASE("an archive with a changed byte is refused, or gives the same model") {
  const std::string original = contents_of(exported_file("linear"));
  const TemporaryFolder folder;
  const auto load = [](const auto& path) { return load_exported(path, device()); };
  for (std::size_t at = 0; at < original.size(); at += 7) {
    CAPTURE(at);
    std::string bytes = original;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << (at % 8)));
    if (loads(folder.holding(bytes), {}))
      check_values(load(folder / "input")(make({{1, 2}}))[0], {6, 2});
    if (at % 10 == 0) check_rejected(load, original.substr(0, at), "");
  }
}

TEST_CASE("a model that lacks an entry, or part of a weight, is refused") {
  Archive archive{exported_file("linear")};
  archive.entries.at("archive/data/weights/weight_0").resize(12);
  CHECK_ERROR(FormatError, "reach beyond the 3 elements", exported(archive));
  archive.entries.erase("archive/data/weights/weight_0");
  CHECK_ERROR(FormatError, "it lacks", exported(archive));
}

TEST_CASE("deep nesting in a graph or in a formula is refused") {
  const std::string nesting(100'000, '[');
  CHECK_ERROR(FormatError, "nested", edited("linear", "[]", nesting));
  CHECK_ERROR(FormatError, "nested",
              edited("linear", R"("out_spec":")", R"("out_spec":")" + nesting));
  for (const char* part : {"(", "-", "not ", "1 + ", "max("}) {
    CHECK_ERROR(FormatError, "cannot check",
                edited("dynamic_int", "L['count'] >= 2", repeated(100'000, part) + "1"));
  }
}

TEST_CASE("guards and outputs past their limits are refused") {
  CHECK_ERROR(FormatError, "its guards have",
              edited("dynamic_int", "L['count'] >= 2", std::string(5 << 20, '1')));

  const std::string leaves = repeated(100'001, R"({{\"type\": null}}, )");
  Archive archive{exported_file("outputs")};
  std::string& json = archive.graph();
  json.insert(json.find("[{", json.find("out_spec")) + 1, leaves);
  CHECK_ERROR(FormatError, "more than 100000 inputs or outputs", exported(archive));
}

TEST_CASE("blocks cannot double a constant list until it fills the memory") {
  const std::string doubling = R"({{"target":"torch.ops.higher_order.wrap_with_set_grad_enabled",
    "inputs":[{{"arg":{{"as_bool":false}}}},
      {{"arg":{{"as_graph":{{"graph":{{"tensor_values":{{}},"nodes":[],
        "inputs":[{{"as_sym_int":{{"as_name":"a"}}}}],
        "outputs":[{{"as_sym_ints":[{{"as_name":"a"}},{{"as_name":"a"}}]}}]}}}}}}}},
      {{"arg":{{"as_sym_int":{{"as_name":"n{0}"}}}}}}],
    "outputs":[{{"as_sym_int":{{"as_name":"n{1}"}}}}]}},)";
  std::string nodes = repeated(60, doubling);
  replace_in(nodes, R"({"as_sym_int":{"as_name":"n0"}})", R"({"as_int":1})");
  CHECK_ERROR(FormatError, "to a list", edited("linear", R"("nodes":[)", R"("nodes":[)" + nodes));
}

TEST_CASE("a file that many weights name is held once") {
  constexpr int count = 3000;
  const std::string record = R"({{"dtype":7,"layout":7,"requires_grad":true,
    "sizes":[{{"as_int":2}}],"strides":[{{"as_int":2}}],"storage_offset":{{"as_int":{0}}}}})";
  Archive archive{exported_file("linear")};
  archive.entries["archive/data/weights/big"].resize(1 << 20);
  const auto add = [](std::string& json, const std::string& after, const std::string& pattern) {
    replace_in(json, after, after + repeated(count, pattern));
  };
  add(archive.weights(), R"("config": {)",
      R"("w{0}":{{"path_name":"big","use_pickle":false,"tensor_meta":)" + record + "}},");
  add(archive.graph(), R"("tensor_values":{)", R"("w{0}":)" + record + ",");
  add(archive.graph(), R"("input_specs":[)",
      R"({{"parameter":{{"arg":{{"name":"w{0}"}},"parameter_name":"w{0}"}}}},)");

  const std::vector<AnyTensor> weights = exported(archive).parameters();
  REQUIRE(weights.size() == count + 2);
  CHECK(handle_of(weights[0])->storage == handle_of(weights[count - 1])->storage);
}

TEST_CASE("a graph whose stated types are false is an error") {
  CHECK_ERROR(FormatError, "not what the graph expects",
              edited("linear", R"("p_weight":{"dtype":7)", R"("p_weight":{"dtype":8)"));
  CHECK_ERROR(FormatError, "twice",
              edited("linear", R"("outputs":[{"as_tensor":{"name":"linear")",
                     R"("outputs":[{"as_tensor":{"name":"x")"));
  CHECK_ERROR(FormatError, "its graph is damaged",
              edited("dropout", R"({"as_float":0.5})", R"({"as_string":"half"})"));

  const auto model = edited("chain", R"("expand":{"dtype":7)", R"("expand":{"dtype":8)");
  CHECK_ERROR(Error, "is float32, but the graph expects float64", model(make({1})));
}

}  // namespace devsel::test::exported_damaged_test
