#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/cases.hpp"

namespace devsel::test::exported_refusals_test {

using Results = std::vector<AnyTensor>;
using Floats = Tensor<float>;

void register_scale() {
  register_op("cases.scale(x, factor=2.0)", [](const OpCall& call) {
    return Results{call.get<Floats>("x") * call.get<double>("factor")};
  });
}

TEST_CASE("one error lists all that a model lacks, each with its line of Python") {
  const std::string message = message_of<FormatError>([] { return exported("missing"); });
  const auto check_listed = [&](const std::string& problem, std::string_view code) {
    check_contains(message, problem + "\n    at refused.py:");
    const std::size_t line = message.find("\n    at", message.find(problem)) + 1;
    check_contains(message.substr(line, message.find('\n', line) - line), code);
  };
  check_listed("cases.absent.default: devsel does not have this op (2 times)", "cases.absent(x)");
  check_listed("cases.unknown.default: devsel does not have this op", "cases.unknown(x)");
  check_listed("scale_grad_by_freq must be left at the default", "scale_grad_by_freq=True");
  check_listed("int16, which devsel lacks; use int32", "torch.int16");
  check_listed("a complex tensor, which devsel lacks", "torch.complex64");
  for (const char* advice : {"run_decompositions()", "register_op"})
    check_contains(message, advice);
}

TEST_CASE("an argument that an op does not know is refused") {
  CHECK_ERROR(FormatError, "its argument leak is not supported",
              edited("linear", R"(relu.default","inputs":[)",
                     R"(relu.default","inputs":[{"name":"leak","arg":{"as_float":0.1}},)"));
}

TEST_CASE("while_loop is refused with advice that can work") {
  const std::string message = message_of<FormatError>([] { return exported("loop"); });
  check_contains(message, "higher_order.while_loop: devsel does not have this op");
  check_contains(message, "return while_loop(");
  check_contains(message, "only cond is run");
  CHECK(!contains(message, "run_decompositions"));
}

TEST_CASE("another version of the export schema is refused by name") {
  CHECK_ERROR(FormatError, "version 9 of PyTorch's export schema, and devsel reads version 8",
              edited("linear", R"("major":8)", R"("major":9)"));
}

TEST_CASE("PyTorch's other files are recognised") {
  const auto load = [](const std::string& name) {
    return load_exported(file("fixtures/exported/cases/" + name));
  };
  CHECK_ERROR(FormatError, "TorchScript", load("torchscript.pt"));
  CHECK_ERROR(FormatError, "load_torch", load("state_dict.pt"));
  CHECK_ERROR(FormatError, "load_safetensors", load("random_programs.safetensors"));
  CHECK_ERROR(Error, "absent.pt2", load("absent.pt2"));

  Archive compiled{exported_file("linear")};
  compiled.entries.erase("archive/models/model.json");
  compiled.entries["archive/data/aotinductor/model/model.wrapper.so"] = "code";
  CHECK_ERROR(FormatError, "AOTInductor", exported(compiled));
}

TEST_CASE("a registered op gets its defaults, and passes gradients on") {
  register_scale();
  const auto model = exported("custom");
  const Outputs out = model(make({3, 4}));
  check_values(out[0], {6, 16});
  check_values(out[1], {15, 20});

  sum(out.get<float>(0)).backward();
  check_values(model.parameters().at(0).grad(), {6, 8});
}

TEST_CASE("a registered op reads each kind of argument, and gives several results") {
  register_op("cases::kinds(xs, no, shape, text, flag)", [](const OpCall& call) {
    CHECK(!call.get<std::optional<Floats>>("no"));
    CHECK(call.get<std::string>("text") == "text");
    CHECK(call.get<bool>("flag"));
    CHECK(call.device() == device());
    CHECK_ERROR(Error, R"(no parameter "y")", call.get<bool>("y"));
    CHECK_ERROR(Error, "expected a tensor", call.get<AnyTensor>("text"));
    const auto xs = call.get<std::vector<Floats>>("xs");
    return Results{xs.at(0).reshape(call.get<Shape>("shape")), xs.at(1)};
  });
  const Outputs out = exported("custom_kinds")(make({3, 4}));
  CHECK(out[0].shape() == Shape{2, 1});
  check_values(out[1], {4, 5});
}

// A registration lasts, so this replaces an op that no other test's model has.
TEST_CASE("a registered op replaces one of devsel's in the models that are loaded later") {
  const auto giving = [](float value) {
    return [=](const OpCall& call) { return Results{full_like(call.get<Floats>("self"), value)}; };
  };
  register_op("torch.ops.aten.lgamma.default(self)", giving(1));
  const auto earlier = exported("overridden");
  register_op("aten.lgamma.default(self)", giving(2));
  register_op("aten.atanh(self)", giving(3));

  const Outputs out = exported("overridden")(make({0, 0}));
  check_values(out[0], {2, 2});
  check_values(out[1], {3, 3});
  check_values(earlier(make({0, 0}))[0], {1, 1});
}

TEST_CASE("a registered op with no result may change its arguments") {
  register_op("cases.accumulate(total, x)", [](const OpCall& call) {
    call.get<Floats>("total") += call.get<Floats>("x");
    return Results{};
  });
  const Outputs out = exported("custom_mutable")(counting({2, 2}));
  check_values(out[0], {0, 3, 3, 6});
  check_values(out[1], {0, 2, 1, 3});
  CHECK_ERROR(FormatError, "leave out run_decompositions()", exported("custom_mutable_core"));

  register_op("cases.accumulate(total, x)", [](const OpCall& call) {
    return Results{call.get<Floats>("total") + call.get<Floats>("x")};
  });
  CHECK_ERROR(Error, "gave 1 results, but the graph expects 0",
              exported("custom_mutable")(counting({2, 2})));
}

TEST_CASE("register_op refuses a bad signature") {
  const auto nothing = [](const OpCall& /*call*/) { return Results{}; };
  for (const char* signature : {"", "a.b", "a.b(x", "a.b(Tensor x)", "a.b(x,)", "a.b(x, x)",
                                "a.b(x=y)", "a.b(x) -> Tensor", "(x)"}) {
    CHECK_ERROR(Error, "is not a signature", register_op(signature, nothing));
  }
  CHECK_ERROR(Error, "needs its namespace", register_op("scale(x)", nothing));
  CHECK_ERROR(Error, "empty", register_op("a.b(x)", nullptr));

  register_op("cases.scale(x)", nothing);
  CHECK_ERROR(FormatError, "its argument factor is not supported", exported("custom"));
  register_op("cases.scale(x, factor)", nothing);
  CHECK_ERROR(FormatError, "without the argument factor", exported("custom"));
}

TEST_CASE("a wrong result of a registered op is an error that names the op") {
  const auto giving = [](const Results& results) {
    register_op("cases.scale(x, factor=2.0)", [=](const OpCall& /*call*/) { return results; });
    const std::string message = message_of<Error>([] { return exported("custom")(make({1, 2})); });
    register_scale();  // So that no tensor outlives the test.
    check_contains(message, "in cases.scale.default, at refused.py:");
    return message;
  };
  check_contains(giving({}), "is None");
  check_contains(giving({make({1, 2}), make({1, 2})}), "gave 2 results");
  check_contains(giving({make<double>({1, 2})}), "is float64, but the graph expects float32");
  check_contains(giving({make({1})}), "has shape [1], but the graph expects [2]");
}

}  // namespace devsel::test::exported_refusals_test
