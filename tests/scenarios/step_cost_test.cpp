// What a training step costs a GPU, by count. docs/gpu-path.md publishes these figures.

#include "ports/gpt.hpp"
#include "pretrained/resnet.hpp"
#include "scenarios/cost.hpp"
#include "train/models.hpp"

namespace devsel::test::step_cost_test {

constexpr const char* gpu = "cuda:1";

struct Budget {
  std::int64_t launches;
  std::int64_t kernel_bytes;
  std::int64_t library_calls;
  std::int64_t library_bytes;
  std::int64_t copied_bytes;
};

template <class Model, class Input>
void check_training_step(Model model, const Input& batch, const Budget& budget) {
  model.to(gpu);
  optim::Adam optimizer{model.parameters()};
  (void)optimizer.state_dict();  // Makes the moments, as a first step would.
  const Input x = batch.to(gpu);
  const auto labels = zeros<std::int64_t>({x.dim() == 2 ? x.numel() : x.size(0)}, gpu);

  const sim::Counters cost = cost_of([&] {
    optimizer.zero_grad();
    cross_entropy(model(x).flatten(0, -2), labels).backward();
    optimizer.step();
  });
  CHECK(cost.launches <= budget.launches);
  CHECK(cost.traffic.bytes <= budget.kernel_bytes);
  CHECK(cost.gemms + cost.cudnn_calls <= budget.library_calls);
  CHECK(cost.gemm_bytes + cost.cudnn_bytes <= budget.library_bytes);
  CHECK(cost.copied_bytes <= budget.copied_bytes);
  CHECK(cost.memsets == 0);
}

TEST_CASE("a training step stays within its launches and bytes") {
  manual_seed(1);
  check_training_step(example::mlp(), rand({64, 1, 28, 28}), {18, 7'391'076, 8, 2'947'584, 0});
  check_training_step(example::cnn(), rand({4, 1, 28, 28}), {32, 6'899'684, 8, 1'198'432, 0});
  check_training_step(example::resnet::ResNet18{8, 10}, rand({2, 3, 64, 64}),
                      {144, 8'509'908, 62, 3'347'888, 0});
  check_training_step(
      example::gpt::Gpt<float>{{.context = 32, .width = 64, .heads = 2, .layers = 2}},
      randint(256, {2, 32}), {83, 8'068'388, 27, 3'194'880, 32'768});
}

}  // namespace devsel::test::step_cost_test
