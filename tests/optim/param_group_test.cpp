#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test::param_group_test {

template <class T>
void step(optim::Optimizer& optimizer, const Tensor<T>& x, const Tensor<T>& y) {
  optimizer.zero_grad();
  sum((x * x * y) + (y * y)).backward();
  optimizer.step();
}

/// Takes four steps, with `b` in a group of its own. The last two are taken by a new optimiser,
/// which has only the state to go by.
template <class Method, class Options, class GroupOptions>
void add_row(OpTable& table, const char* method, const char* python_options,
             const char* python_group, const Options& options, const GroupOptions& group) {
  const std::string python = fmt::format(
      "(lambda x, y: (lambda o: [(o.zero_grad(), (x * x * y + y * y).sum().backward(), o.step()) "
      "for i in range(4)] and torch.cat([x, y]).detach())(torch.optim.{}([dict(params=[x]), "
      "dict(params=[y], {})], {})))(a.clone().requires_grad_(), b.clone().requires_grad_())",
      method, python_group, python_options);

  table.add<Floats>(python, {{{{{4}, 1, 2, false}, {{4}, 1, 2, false}}}}, [=](const auto& in) {
    const auto x = in.a.clone().requires_grad_();
    const auto y = in.b.clone().requires_grad_();
    Method original{{x}, options};
    original.add_param_group({y}, group);
    for (int i = 0; i < 2; ++i) step(original, x, y);

    Method resumed{{x}};
    resumed.add_param_group({y});
    resumed.load_state_dict(original.state_dict());
    for (int i = 0; i < 2; ++i) step(resumed, x, y);
    return cat({x, y}).detach();
  });
}

TEST_CASE("parameter groups agree with PyTorch, across a save and a load", "[table]") {
  using namespace optim;
  OpTable table{"optim/group_reference.txt"};
  add_row<SGD>(table, "SGD", "lr=0.02, weight_decay=0.5", "momentum=0.9, nesterov=True",
               SGDOptions{.lr = 0.02, .weight_decay = 0.5},
               SGDGroupOptions{.momentum = 0.9, .nesterov = true});
  add_row<SGD>(table, "SGD", "lr=0.02, momentum=0.5, dampening=0.5", "lr=0.05, momentum=0",
               SGDOptions{.lr = 0.02, .momentum = 0.5, .dampening = 0.5},
               SGDGroupOptions{.lr = 0.05, .momentum = 0});
  add_row<Adam>(table, "Adam", "lr=0.1, eps=0.5", "betas=(0.5, 0.6), weight_decay=2",
                AdamOptions{.lr = 0.1, .eps = 0.5},
                AdamGroupOptions{.betas = std::pair{0.5, 0.6}, .weight_decay = 2});
  add_row<AdamW>(table, "AdamW", "lr=0.1, weight_decay=0.5", "betas=(0.5, 0.6), weight_decay=0",
                 AdamWOptions{.lr = 0.1, .weight_decay = 0.5},
                 AdamGroupOptions{.betas = {0.5, 0.6}, .weight_decay = 0});
  add_row<RMSprop>(table, "RMSprop", "alpha=0.5, centered=True", "momentum=0.5, centered=False",
                   RMSpropOptions{.alpha = 0.5, .centered = true},
                   RMSpropGroupOptions{.momentum = 0.5, .centered = false});
  add_row<RMSprop>(table, "RMSprop", "weight_decay=1", "momentum=0.5, centered=True",
                   RMSpropOptions{.weight_decay = 1},
                   RMSpropGroupOptions{.momentum = 0.5, .centered = true});
  table.check();
}

Tensor<float> parameter() { return make({1}).requires_grad_(); }

static_assert(!std::is_convertible_v<optim::ParamGroup&, optim::ParamGroup>,
              "a loop over the groups must not copy them by accident");

TEST_CASE("a group's options can be changed between steps, and are checked at the next") {
  const auto x = parameter();
  const auto y = parameter();
  optim::SGD optimizer{{x}, {.lr = 1}};
  optimizer.add_param_group({y}, {.lr = 2});
  for (auto& group : optimizer.param_groups()) group["lr"] /= 4;
  step(optimizer, x, y);
  check_values(cat({x, y}), {0.5, -0.5});

  optimizer.param_groups()[1]["momentum"] = -1;
  CHECK_ERROR(Error, "SGD: momentum must be at least 0", optimizer.step());
  check_values(x, {0.5});
  CHECK_ERROR(Error, "there is no option \"betas\"", optimizer.param_groups()[0]["betas"]);
}

TEST_CASE("a bad group is refused, and is not added") {
  const auto x = parameter();
  optim::Adam optimizer{{x}};
  CHECK_ERROR(Error, "parameter 1 of the new group is in an earlier group",
              optimizer.add_param_group({parameter(), x}));
  CHECK_ERROR(Error, "Adam: eps must be at least 0",
              optimizer.add_param_group({parameter()}, {.eps = -1}));
  CHECK(optimizer.param_groups().size() == 1);
}

TEST_CASE("a state whose groups divide the parameters differently is refused") {
  optim::SGD saved{{parameter(), parameter()}};
  saved.add_param_group({parameter()});
  optim::SGD other{{parameter()}};
  CHECK_ERROR(Error, "\"param_groups.1.lr\" is not in the optimiser",
              other.load_state_dict(saved.state_dict()));

  other.add_param_group({parameter(), parameter()});
  CHECK_ERROR(Error, "group 1 has 1 parameters in the state dict and 2 in the optimiser",
              other.load_state_dict(saved.state_dict()));
}

TEST_CASE("loading forgets a moment that the state does not have") {
  const auto x = parameter();
  optim::SGD optimizer{{x}, {.lr = 1, .momentum = 0.5}};
  sum(x).backward();
  optimizer.step();

  optimizer.load_state_dict(optim::SGD{{x}}.state_dict());
  optimizer.param_groups()[0]["momentum"] = 0.5;
  check_values(optimizer.state_dict().at("state.0.momentum_buffer"), {0});
}

}  // namespace devsel::test::param_group_test
