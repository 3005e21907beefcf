#include <exception>
#include <thread>

#include "freeze/frozen_checks.hpp"
#include "graph/cases.hpp"

namespace devsel::test::freeze_refusals_test {

using Floats = Tensor<float>;

template <class Function>
void check_refused(const char* reason, Function function) {
  const auto x = make({1, 2});
  CHECK_ERROR(Error, reason, freeze(function, x));
  check_values(x * 2, {2, 4});
}

TEST_CASE("a value that depends on the inputs cannot be read while freezing") {
  const char* reason = "depends on its inputs to the host";
  check_refused(reason, [](const Floats& x) { return x[0].item() > 0 ? x : -x; });
  check_refused(reason, [](const Floats& x) { return from_vector((x * 2).to_vector(), {2}); });
  check_refused(reason, [](const Floats& x) { return borrow(x.data_ptr(), {2}); });
  check_refused(reason, [](const Floats& x) { return x[x > 1]; });
  check_refused(reason, [](const Floats& x) { return x.str().empty() ? x : -x; });

  const auto constant = make({3});
  check_values(
      freeze([&](const Floats& x) { return x * (constant * 2).item(); }, make({0}))(make({2})),
      {12});
}

TEST_CASE("ops on another thread are not missed") {
  check_refused("another thread", [](const Floats& x) {
    std::exception_ptr error;
    std::thread{[&] {
      try {
        (void)(x + x);
      } catch (...) {
        error = std::current_exception();
      }
    }}.join();
    if (error) std::rethrow_exception(error);
    return x;
  });
}

TEST_CASE("a module in training mode is refused") {
  auto model = nn::Sequential<float>{nn::ReLU{}, nn::Dropout{}};
  CHECK_ERROR(Error, "Sequential is in training mode", freeze(model, make({1})));
  model.eval();
  model.named_children().at(1).second->train();
  CHECK_ERROR(Error, "Dropout is in training mode", freeze(model, make({1})));
  CHECK_ERROR(Error, "training mode", freeze(exported("dropout"), example_inputs("dropout")));
  CHECK_ERROR(Error, "in Python", freeze(exported("dropout"), example_inputs("dropout")));
}

TEST_CASE("random numbers are refused, and none is used up") {
  const auto before = get_rng_state();
  check_refused("draws random numbers", [](const Floats& x) { return x + randn_like(x); });
  check_refused("draws random numbers", [](const Floats& x) { return dropout(x, 0.5); });
  check_close(get_rng_state(), before);
}

TEST_CASE("an exported model may draw a number that it does not use") {
  auto frozen = freeze(exported("layer_drop"), example_inputs("layer_drop"));
  check_values(frozen(make({3, 4}))[0], {6, 8});
}

struct Counter : nn::Module<Counter> {
  Floats count = make({0});

  Floats forward(const Floats& x) {
    count = count + 1;
    return x * count;
  }

  void members(nn::Members& m) override { m.buffer("count", count); }
};

TEST_CASE("a model that changes its state or its input is refused") {
  Floats state = make({0, 0});
  check_refused("changes one of the model's own tensors",
                [&](const Floats& x) { return state += x; });
  check_refused("changes one of the model's own tensors",
                [&](const Floats& x) { return x * (state += 1); });
  check_values(state, {0, 0});

  check_refused("changes an input", [](const Floats& x) { return relu_(x); });
  check_refused("replaces one of its own tensors", Counter{}.eval());
  Floats position = tensor<float>(0, "cpu");
  check_refused("replaces one of its own tensors",
                [&](const Floats& x) { return x * (position = position + 1); });
  check_refused("keeps a tensor", [&](const Floats& x) { return state = state + x; });
  check_values(state, {1, 2});
}

TEST_CASE("a functor that could refer to something else is refused") {
  const float factor = 2;
  const float* place = &factor;
  CHECK_ERROR(
      Error, "functor has members",
      freeze([&](const Floats& x) { return map(x, [place](float y) { return y * *place; }); },
             ones({1}, "cpu")));
  check_values(freeze([](const Floats& x) { return map(x, [](float y) { return y * 2; }) + 1; },
                      ones({1}, "cpu"))(tensor({3}, "cpu")),
               {7});
}

TEST_CASE("a traced model refuses other inputs") {
  auto frozen = freeze([](const Floats& x) { return -x; }, make({1, 2}));
  CHECK_ERROR(ShapeError, "input 0 is float32 [1] on", frozen(make({1})));
  CHECK_ERROR(ShapeError, "but the model was frozen for float32 [2]", frozen(make<double>({1, 2})));
  CHECK_ERROR(Error, "takes 1 tensors, but was given 2", frozen(make({1, 2}), make({1, 2})));
  CHECK_ERROR(Error, "count", frozen.set_num_threads(0));
  CHECK_ERROR(Error, "meta", freeze([](const Floats& x) { return -x; }, ones({1}, "meta")));
  CHECK_ERROR(Error, "give an example", freeze([] { return ones({1}); }));
}

TEST_CASE("an exported branch on the data is refused") {
  CHECK_ERROR(Error, "depends on its inputs to the host",
              freeze(exported("cond"), example_inputs("cond")));
}

}  // namespace devsel::test::freeze_refusals_test
