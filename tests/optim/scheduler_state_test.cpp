#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/files.hpp"
#include "optim/schedules.hpp"

namespace devsel::test::scheduler_state_test {

using schedules::Chain;
using schedules::with_rates;

std::vector<optim::LRScheduler*> members_of(Chain& chain) {
  std::vector<optim::LRScheduler*> members;
  members.reserve(chain.schedulers.size() + 1);
  for (optim::LRScheduler& scheduler : chain.schedulers) members.push_back(&scheduler);
  if (chain.plateau) members.push_back(&*chain.plateau);
  return members;
}

/// In `order`, c constructs the schedulers, s loads their states, and o loads the optimiser's.
void check_resumes(const schedules::Example& example, int pause, std::string_view order) {
  INFO(example.python << ", paused at " << pause << ", in the order " << order);
  auto original = with_rates<optim::Adam>(0.5, 0.25);
  Chain running = example.make(original);
  trace(original, running, 0, pause);

  auto resumed = with_rates<optim::Adam>(7, 9);
  Chain chain;
  for (const char action : order) {
    if (action == 'c') chain = example.make(resumed);
    if (action == 'o') resumed.load_state_dict(original.state_dict());
    for (std::size_t i = 0; action == 's' && i < members_of(chain).size(); ++i) {
      members_of(chain)[i]->load_state_dict(members_of(running)[i]->state_dict());
    }
  }
  CHECK(members_of(chain)[0]->last_epoch() == pause);
  CHECK(members_of(chain)[0]->get_last_lr() == members_of(running)[0]->get_last_lr());
  CHECK(trace(resumed, chain, pause, schedules::epochs) ==
        trace(original, running, pause, schedules::epochs));
}

TEST_CASE("a resumed schedule is right in every order of constructing and loading") {
  for (const schedules::Example& example : schedules::examples()) {
    for (const int pause : {0, 3, 10}) {
      for (const char* order : {"cos", "cso", "ocs"}) check_resumes(example, pause, order);
    }
  }
}

TEST_CASE("each schedule resumes from the state that version 0.2 stored") {
  const StateDict stored = io::load_safetensors(file("fixtures/stored/0.2/schedulers.safetensors"));
  const std::vector<schedules::Example> examples = schedules::examples();
  for (std::size_t n = 0; n < 18; ++n) {
    INFO(examples[n].python);
    auto unbroken = with_rates<optim::SGD>(0.5, 0.25);
    Chain running = examples[n].make(unbroken);
    trace(unbroken, running, 0, 3);

    auto resumed = with_rates<optim::SGD>(7, 9);
    Chain chain = examples[n].make(resumed);
    resumed.load_state_dict(stored.subset(fmt::format("{}.optimizer.", n)));
    for (std::size_t i = 0; i < members_of(chain).size(); ++i) {
      members_of(chain)[i]->load_state_dict(stored.subset(fmt::format("{}.{}.", n, i)));
    }
    check_close(trace(resumed, chain, 3, schedules::epochs),
                trace(unbroken, running, 3, schedules::epochs), Tolerance::of(DType::float64));
  }
}

TEST_CASE("a scheduler's state goes through safetensors, with its options") {
  using namespace optim;
  auto first = with_rates<SGD>(8, 16);
  SequentialLR original{
      first, {ConstantLR{first}, MultiStepLR{first, {1, 2}, {.gamma = 0.5}}}, {1}};
  original.step();
  const TemporaryFolder folder;
  io::save_safetensors(folder / "state", original.state_dict());

  auto second = with_rates<SGD>(1, 1);
  SequentialLR resumed{second, {ConstantLR{second}, MultiStepLR{second, {}}}, {50}};
  resumed.load_state_dict(io::load_safetensors(folder / "state", device()));
  for (int epoch = 0; epoch < 3; ++epoch) resumed.step();
  CHECK(resumed.get_last_lr() == std::vector<double>{2, 4});

  const std::vector<std::string> keys{"method",   "step_size", "gamma",       "last_epoch",
                                      "base_lrs", "last_lr",   "optimizer.lr"};
  CHECK(StepLR{first, 1}.state_dict().keys() == keys);
}

TEST_CASE("a scheduler refuses a state that does not match, and changes nothing") {
  using namespace optim;
  auto source = with_rates<SGD>(5, 6);
  const StateDict good =
      SequentialLR{source, {StepLR{source, 9}, StepLR{source, 9}}, {9}}.state_dict();

  auto o = with_rates<SGD>(1, 2);
  SequentialLR scheduler{o, {StepLR{o, 1, {.gamma = 2}}, StepLR{o, 1}}, {5}};
  const auto load_with = [&](const char* key, const AnyTensor& value) {
    StateDict state = good;
    value.defined() ? state.set(key, value) : void(state.erase(key));
    scheduler.load_state_dict(state);
  };
  CHECK_ERROR(Error, "saved by SGD, and cannot be loaded into SequentialLR",
              scheduler.load_state_dict(o.state_dict()));
  CHECK_ERROR(Error, "saved by SequentialLR, and cannot be loaded into StepLR",
              load_with("schedulers.1.method", good.at("method")));
  CHECK_ERROR(Error, "load_state_dict: step_size must be a whole number",
              load_with("schedulers.1.step_size", tensor<double>(1.5)));
  CHECK_ERROR(Error, "\"schedulers.1.gamma\" is missing", load_with("schedulers.1.gamma", {}));
  CHECK_ERROR(Error, "\"extra\" is not in the scheduler", load_with("extra", ones({})));
  CHECK_ERROR(Error, "\"base_lrs\" has shape [3]", load_with("base_lrs", ones({3})));
  CHECK_ERROR(Error, "optimizer.lr must be at least 0", load_with("optimizer.lr", -ones({2})));
  CHECK_ERROR(Error, "must be a list of floats", load_with("milestones", ones({})));
  CHECK_ERROR(Error, "one more scheduler than milestones", load_with("milestones", ones({2})));

  scheduler.step();
  CHECK(scheduler.get_last_lr() == std::vector<double>{2, 4});
}

TEST_CASE("an optimiser's state keeps the rates that schedulers start from") {
  auto original = with_rates<optim::SGD>(8, 4);
  optim::ExponentialLR{original, 0.5}.step();

  auto resumed = with_rates<optim::SGD>(1, 1);
  resumed.load_state_dict(original.state_dict());
  CHECK(resumed.lr() == 4);
  CHECK(optim::CosineAnnealingWarmRestarts{resumed, 3}.get_last_lr() == std::vector<double>{8, 4});
}

}  // namespace devsel::test::scheduler_state_test
