#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::audit_test {

using Floats = Tensor<float>;
using Linear = nn::Linear<float>;

Floats input() { return ones({1, 2}); }

/// Lists `kept`, and not `part`.
template <class Part>
struct Forgetful : nn::Module<Forgetful<Part>> {
  Linear kept{2, 2};
  Part part;

  explicit Forgetful(Part given) : part{std::move(given)} {}
  void members(nn::Members& m) override { m.child("kept", kept); }
  Floats forward(const Floats& x) const { return part(kept(x)); }
};

/// Has a mode that only a call can reveal.
struct Noise : nn::Module<Noise> {
  Floats forward(const Floats& x) const { return is_training() ? x + 1 : x; }
};

TEST_CASE("a member that is left out is an error at any first use") {
  const char* message = "Forgetful: members() does not list its Linear";
  Forgetful model{Linear{2, 2}};
  CHECK_ERROR(Error, message, model(input()));
  CHECK_ERROR(Error, message, model.parameters());
  CHECK_ERROR(Error, message, model.state_dict());
  CHECK_ERROR(Error, message, model.load_state_dict({}));
  CHECK_ERROR(Error, message, model.to(device()).str());
  CHECK_ERROR(Error, message, model.eval().str());
  CHECK_ERROR(Error, message, nn::Sequential<float>{std::move(model)}.parameters());
}

TEST_CASE("a part that has a mode must be listed, and one with no state need not be") {
  CHECK_ERROR(Error, "its Dropout", Forgetful{nn::Dropout{}}.eval().str());
  CHECK_ERROR(Error, "its Sequential",
              Forgetful{nn::Sequential<float>{nn::Dropout{}}}.parameters());
  CHECK_ERROR(Error, "its Noise", Forgetful{Noise{}}(input()));
  CHECK_ERROR(Error, "its Sequential", Forgetful{nn::Sequential<float>{Noise{}}}(input()));

  CHECK(Forgetful{nn::ReLU{}}(input()).shape() == Shape{1, 2});
  CHECK(Forgetful{nn::Sequential<float>{nn::Tanh{}, nn::Flatten{}}}(input()).shape() ==
        Shape{1, 2});
}

struct Stack : nn::Module<Stack> {
  std::vector<Linear> layers;
  std::unique_ptr<nn::Dropout> dropout;
  bool lists = false;
  bool calls_forward = false;

  void members(nn::Members& m) override {
    for (std::size_t i = 0; lists && i < layers.size(); ++i) m.child(std::to_string(i), layers[i]);
  }

  Floats forward(Floats x) const {
    for (const Linear& layer : layers) x = calls_forward ? layer.forward(x) : layer(x);
    if (dropout) x = calls_forward ? dropout->forward(x) : (*dropout)(x);
    return x;
  }
};

TEST_CASE("a call reveals a part that is left out of a container") {
  Stack stack;
  stack.calls_forward = GENERATE(false, true);
  stack.layers.emplace_back(2, 2);
  CHECK_ERROR(Error, "Stack: members() does not list its Linear", stack(input()));

  // Parts that are added later are found, whether they are listed or not.
  stack.lists = true;
  stack.layers.emplace_back(2, 3);
  CHECK(stack(input()).shape() == Shape{1, 3});
  stack.dropout = std::make_unique<nn::Dropout>();
  CHECK_ERROR(Error, "its Dropout", stack(input()));
}

struct Distilled : nn::Module<Distilled> {
  Linear student{2, 2};
  nn::Sequential<float> teacher{Linear{2, 2}, nn::Dropout{}};
  std::shared_ptr<Linear> critic = std::make_shared<Linear>(2, 2);
  Floats probe = zeros({2}).requires_grad_();

  void members(nn::Members& m) override {
    m.child("student", student);
    m.external(teacher);
    m.external(*critic);
    m.external(probe);
  }

  Floats forward(const Floats& x) const { return (*critic)(student(x) - teacher(x)) + probe; }
};

TEST_CASE("an external part runs, and is left alone") {
  Distilled model;
  CHECK(model.eval()(input()).shape() == Shape{1, 2});
  CHECK(model.state_dict().keys() == std::vector<std::string>{"student.weight", "student.bias"});
  CHECK(model.teacher.is_training());
}

struct Borrower : nn::Module<Borrower> {
  Floats forward(const Floats& x) const { return nn::Dropout{0}(Linear{2, 2}(x)); }

  template <class Function>
  Floats forward(const Floats& x, const Function& function) const {
    return function(x);
  }
};

TEST_CASE("temporaries and arguments are not parts") {
  const Borrower model;
  const Linear other{2, 3};
  CHECK(model(input().requires_grad_()).shape() == Shape{1, 2});
  CHECK(model(input(), other).shape() == Shape{1, 3});
  CHECK(model(input(), [&](const auto& x) { return other(x); }).shape() == Shape{1, 3});
}

struct Wrapper : nn::Module<Wrapper> {
  Linear first{2, 2};
  nn::Dropout second;
  nn::Sequential<float> all{std::move(first), std::move(second)};

  void members(nn::Members& m) override { m.child("all", all); }
};

TEST_CASE("a member that was moved into another is not missed") {
  CHECK(Wrapper{}.parameters().size() == 2);
}

struct Scaled : nn::Module<Scaled> {
  Floats gain = full({2}, 3, device());
  Floats offset = zeros({2}, device());

  void members(nn::Members& m) override { m.parameter("gain", gain); }
  Floats forward(const Floats& x) const { return (x * gain) + offset.view({1, 2}); }
};

TEST_CASE("a listed parameter has a gradient from the first call") {
  const Scaled model;
  sum(model(make({4, 5}))).backward();
  check_values(model.gain.grad(), {4, 5});
}

TEST_CASE("a tensor that requires grad must be listed") {
  const Scaled model;
  model.offset.requires_grad_();
  CHECK_ERROR(Error, "Scaled: members() does not list its tensor of shape [2]",
              model(make({4, 5})));
}

}  // namespace devsel::test::audit_test
