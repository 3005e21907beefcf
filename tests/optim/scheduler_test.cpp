#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "optim/schedules.hpp"
#include "support/op_table.hpp"

namespace devsel::test::scheduler_test {

using schedules::with_rates;

/// The twin of schedules::trace. `step` takes `s` to the epoch after `i`.
std::string python_trace(const char* method, const char* schedulers, const char* step) {
  return fmt::format(
      "(lambda o, L: (lambda chain: a.new_tensor([([[g['lr'], g.get('momentum', g.get('betas', "
      "[0])[0])] for g in o.param_groups], [{} for s in chain])[0] for i in range({})]))([{}]))("
      "torch.optim.{}([dict(params=[torch.zeros(1)], lr=x) for x in a.tolist()]), "
      "torch.optim.lr_scheduler).flatten()",
      step, schedules::epochs, schedulers, method);
}

template <class Method>
void add_row(OpTable& table, const char* method, const schedules::Example& example) {
  const char* step = "s.step(3 + a.new_tensor(i).sin()) if hasattr(s, 'best') else s.step()";
  table.add<detail::TypeList<double>>(
      python_trace(method, example.python, step), {{{{{2}, 0.1, 1, false}}}},
      [make = example.make](const Inputs<double>& in) {
        auto optimizer = with_rates<Method>(in.a[0].item(), in.a[1].item());
        schedules::Chain chain = make(optimizer);
        return from_vector(trace(optimizer, chain, 0, schedules::epochs), {-1}, in.a.device());
      });
}

TEST_CASE("schedulers give PyTorch's rates", "[table]") {
  OpTable table{"optim/scheduler_reference.txt"};
  for (const schedules::Example& example : schedules::examples()) {
    add_row<optim::SGD>(table, "SGD", example);
    if (contains(example.python, "OneCycle")) add_row<optim::AdamW>(table, "AdamW", example);
  }

  table.add<detail::TypeList<double>>(
      python_trace("SGD", "L.CosineAnnealingWarmRestarts(o, 1, 2)",
                   "s.step(i * 0.3 if i < 12 else None)"),
      {{{{{2}, 0.1, 1, false}}}}, [](const Inputs<double>& in) {
        auto optimizer = with_rates<optim::SGD>(in.a[0].item(), in.a[1].item());
        optim::CosineAnnealingWarmRestarts scheduler{optimizer, 1, {.T_mult = 2}};
        std::vector<double> values;
        for (int i = 0; i < schedules::epochs; ++i) {
          for (const double lr : scheduler.get_last_lr()) values.insert(values.end(), {lr, 0});
          i < 12 ? scheduler.step(i * 0.3) : scheduler.step();
        }
        return from_vector(values, {-1}, in.a.device());
      });
  table.check();
}

TEST_CASE("a scheduler takes on a group that is added later") {
  auto optimizer = with_rates<optim::SGD>(1, 2);
  optim::LambdaLR scheduler{optimizer, [](std::int64_t epoch) { return 1 << epoch; }};
  scheduler.step();
  optimizer.add_param_group({make({1}).requires_grad_()}, {.lr = 5});
  scheduler.load_state_dict(scheduler.state_dict());
  scheduler.step();

  CHECK(scheduler.last_epoch() == 2);
  CHECK(scheduler.get_last_lr() == std::vector<double>{4, 8, 20});
}

TEST_CASE("SequentialLR takes another SequentialLR, and passes a metric to ReduceLROnPlateau") {
  using namespace optim;
  auto o = with_rates<SGD>(8, 8);
  const SequentialLR warmup{o, {ConstantLR{o, {.factor = 0}}, ConstantLR{o, {.factor = 0.5}}}, {1}};
  SequentialLR scheduler{o, {warmup, ReduceLROnPlateau{o, {.factor = 0.25, .patience = 0}}}, {2}};

  std::vector<double> rates;
  for (int epoch = 0; epoch < 5; ++epoch) {
    rates.push_back(o.lr());
    scheduler.step(1.0);
  }
  CHECK(rates == std::vector<double>{0, 4, 8, 8, 2});
  CHECK_ERROR(Error, "ReduceLROnPlateau: step needs the metric", scheduler.step());
}

TEST_CASE("ReduceLROnPlateau takes a tensor, and counts NaN as a bad epoch") {
  auto optimizer = with_rates<optim::SGD>(1, 2);
  optim::ReduceLROnPlateau scheduler{optimizer, {.factor = 0.5, .patience = 0, .min_lr = 0.75}};
  scheduler.step(make(3));
  scheduler.step(std::nan(""));
  CHECK(scheduler.get_last_lr() == std::vector<double>{0.75, 1});
}

TEST_CASE("OneCycleLR takes a rise of one step, and stops after its last step") {
  auto optimizer = with_rates<optim::SGD>(1, 2);
  optim::OneCycleLR scheduler{
      optimizer,
      3,
      {.total_steps = 2, .pct_start = 0.5, .anneal_strategy = optim::AnnealStrategy::linear}};
  CHECK(optimizer.lr() == 3);
  scheduler.step();
  scheduler.step();

  CHECK_ERROR(Error, "OneCycleLR: this is step 3, but total_steps is 2", scheduler.step());
  CHECK(scheduler.last_epoch() == 2);
  CHECK(optimizer.lr() == 0);
}

TEST_CASE("a scheduler's bad options are refused by name, and change nothing") {
  using namespace optim;
  auto o = with_rates<SGD>(1, 2);
  const auto one = [](std::int64_t /*epoch*/) { return 1.0; };
  CHECK_ERROR(Error, "StepLR: step_size must be a whole number of at least 1, not 0", StepLR(o, 0));
  CHECK_ERROR(Error, "MultiStepLR: milestones must be", MultiStepLR(o, {3, -1}));
  CHECK_ERROR(Error, "ExponentialLR: gamma must be at least 0", ExponentialLR(o, -1));
  CHECK_ERROR(Error, "ConstantLR: factor must be from 0 to 1", ConstantLR(o, {.factor = 2}));
  CHECK_ERROR(Error, "LinearLR: start_factor must be above 0", LinearLR(o, {.start_factor = 0}));
  CHECK_ERROR(Error, "CosineAnnealingLR: T_max must be", CosineAnnealingLR(o, 0));
  CHECK_ERROR(Error, "T_mult must be", CosineAnnealingWarmRestarts(o, 3, {.T_mult = 0}));
  CHECK_ERROR(Error, "LambdaLR: there are 3 functions", LambdaLR(o, {one, one, one}));
  CHECK_ERROR(Error, "OneCycleLR: give total_steps", OneCycleLR(o, 1, {.epochs = 3}));
  CHECK_ERROR(Error, "max_lr has 3 values, but the optimiser has 2 groups",
              OneCycleLR(o, {1, 2, 3}, {.total_steps = 5}));
  CHECK_ERROR(Error, "factor must be below 1", ReduceLROnPlateau(o, {.factor = 1}));
  CHECK(o.lr() == 1);
  CHECK_FALSE(o.param_groups()[0].initial_lr);

  auto other = with_rates<SGD>(1, 2);
  const StepLR part{o, 1};
  CHECK_ERROR(Error, "one more scheduler than milestones", SequentialLR(o, {part, part}, {1, 2}));
  CHECK_ERROR(Error, "in order, but 1 follows 2", SequentialLR(o, {part, part, part}, {2, 1}));
  CHECK_ERROR(Error, "StepLR has another optimiser", SequentialLR(other, {part, part}, {1}));
  CHECK_ERROR(Error, "epoch must be from 0", CosineAnnealingWarmRestarts(o, 3).step(-1));
}

}  // namespace devsel::test::scheduler_test
