// What work costs a GPU, by count. docs/gpu-path.md publishes these figures.

#include <cstdint>
#include <vector>

#include "simulator/control.hpp"
#include "support/device.hpp"
#include "train/models.hpp"

namespace devsel::test::traffic_test {

constexpr const char* gpu = "cuda:1";

template <class Work>
sim::Counters cost_of(Work work) {
  cuda::synchronize(gpu);
  sim::configure(&sim::Settings::count_traffic, true);
  sim::reset_counters();

  (void)work();
  cuda::synchronize(gpu);
  sim::configure(&sim::Settings::count_traffic, false);
  return sim::counters();
}

/// 1 if every byte of every sector that a warp touched was asked for.
double sectors_per_byte(const sim::Counters& cost) {
  return static_cast<double>(cost.traffic.sector_bytes) / static_cast<double>(cost.traffic.bytes);
}

/// `count` floats were moved by one launch, all of them in packets.
void check_in_packets(const sim::Counters& cost, std::int64_t count) {
  CHECK(cost.launches == 1);
  CHECK(cost.traffic.bytes == 4 * count);
  CHECK(cost.traffic.wide_bytes == 4 * count);
  CHECK(cost.traffic.sector_bytes <= 4 * count);
}

TEST_CASE("the counts show narrow and scattered accesses") {
  constexpr std::int64_t rows = 256;
  const auto x = ones({rows, 8}, gpu);
  const sim::Traffic column = cost_of([&] { return -x.select(1, 0); }).traffic;
  CHECK(column.bytes == rows * (4 + 4));
  CHECK(column.wide_bytes == 0);
  CHECK(column.sector_bytes == rows * (32 + 4));
}

TEST_CASE("elementwise ops move contiguous runs 16 bytes at a time") {
  constexpr std::int64_t n = std::int64_t{32} * 64;
  const auto x = ones({32, 64}, gpu);
  const auto doubles = x.to<double>();
  const auto bytes = x.to<std::uint8_t>();

  check_in_packets(cost_of([&] { return x + x; }), 3 * n);
  check_in_packets(cost_of([&] { return gelu(x); }), 2 * n);
  check_in_packets(cost_of([&] { return x * 2; }), 2 * n);
  check_in_packets(cost_of([&] { return x.fill_(3); }), n);
  check_in_packets(cost_of([&] { return -doubles; }), 4 * n);
  check_in_packets(cost_of([&] { return bytes * bytes; }), 3 * n / 4);
  check_in_packets(cost_of([&] { return x + x[0]; }), 3 * n);
  check_in_packets(cost_of([&] { return -x.slice(1, 0, 32); }), n);

  // A column is read once for each packet, and a ragged end one element at a time.
  CHECK(cost_of([&] { return x * x.slice(1, 0, 1); }).traffic.wide_bytes == 4 * (2 * n));
  CHECK(cost_of([&] { return -x[0].slice(0, 0, 63); }).traffic.wide_bytes ==
        4 * (2 * std::int64_t{60}));
}

TEST_CASE("copies move contiguous runs 16 bytes at a time and transpose whole sectors") {
  constexpr std::int64_t n = std::int64_t{4} * 32 * 64;
  const auto x = ones({4, 32, 64}, gpu);

  const sim::Counters whole = cost_of([&] { return x.clone(); });
  CHECK(whole.launches == 0);
  CHECK(whole.copied_bytes == 4 * n);

  check_in_packets(cost_of([&] { return x.slice(2, 32, 64).clone(); }), n);
  check_in_packets(cost_of([&] { return x.transpose(0, 1).clone(); }), 2 * n);
  CHECK(sectors_per_byte(cost_of([&] { return x.transpose(1, 2).clone(); })) == 1);
  CHECK(sectors_per_byte(
            cost_of([&] { return x.transpose(1, 2).copy_(x.view({4, 64, 32}) + 1); })) == 1);
}

TEST_CASE("reductions are coalesced along any axis") {
  struct Case {
    Shape shape;
    double most_sectors_per_byte;
  };
  // A run that is no multiple of 32 bytes shares its first and last sectors with its neighbours.
  const Case c =
      GENERATE(Case{{16, 24, 32}, 1.1}, Case{{2, 4, 2048}, 1.1}, Case{{2048, 4, 2}, 1.1},
               Case{{21, 27, 35}, 1.7}, Case{{3, 1000, 3}, 1.7}, Case{{1000, 3, 5}, 2.2});
  const auto x = ones(c.shape, gpu);
  CAPTURE(fmt::format("{}", c.shape));

  for (const int dim : {0, 1, 2}) {
    CAPTURE(dim);
    CHECK(sectors_per_byte(cost_of([&] { return sum(x, dim); })) <= c.most_sectors_per_byte);
  }
  // Axes that are apart are first brought together by a copy, whose runs may be short.
  CHECK(sectors_per_byte(cost_of([&] { return sum(x, {0, 2}); })) <= (x.size(2) < 32 ? 2.1 : 1.25));
  CHECK(cost_of([&] { return sum(x); }).traffic.wide_bytes == x.numel() / 4 * 16);
}

TEST_CASE("an optimiser and clipping take 80 tensors in a launch and pass over them once") {
  constexpr std::int64_t n = std::int64_t{80} * 8;
  std::vector<AnyTensor> parameters;
  const auto add_parameter = [&] {
    const auto parameter = ones({8}, gpu).requires_grad_();
    parameter.backward(ones({8}, gpu));
    parameters.emplace_back(parameter);
  };
  const auto warm_step = [](optim::Optimizer&& optimizer) {
    (void)optimizer.state_dict();
    return cost_of([&] { optimizer.step(); });
  };
  while (parameters.size() < 80) add_parameter();

  check_in_packets(warm_step(optim::SGD{parameters}), 3 * n);
  check_in_packets(warm_step(optim::SGD{parameters, {.momentum = 0.9}}), 5 * n);
  check_in_packets(warm_step(optim::Adam{parameters}), 7 * n);
  check_in_packets(warm_step(optim::AdamW{parameters}), 7 * n);
  CHECK(cost_of([&] { return nn::utils::clip_grad_norm_(parameters, 1); }).launches == 3);

  add_parameter();
  CHECK(warm_step(optim::SGD{parameters}).launches == 2);
}

struct Budget {
  std::int64_t launches;
  std::int64_t kernel_bytes;
  std::int64_t gemms;
  std::int64_t gemm_bytes;
};

void check_training_step(nn::Sequential<float> model, std::int64_t batch, const Budget& budget) {
  model.to(gpu);
  optim::Adam optimizer{model.parameters()};
  (void)optimizer.state_dict();  // Makes the moments, as a first step would.
  const auto images = rand({batch, 1, 28, 28}).to(gpu);
  const auto labels = zeros<std::int64_t>({batch}, gpu);

  const sim::Counters cost = cost_of([&] {
    optimizer.zero_grad();
    cross_entropy(model(images), labels).backward();
    optimizer.step();
  });
  CHECK(cost.launches <= budget.launches);
  CHECK(cost.traffic.bytes <= budget.kernel_bytes);
  CHECK(cost.gemms <= budget.gemms);
  CHECK(cost.gemm_bytes <= budget.gemm_bytes);
  CHECK(cost.copied_bytes + cost.memsets == 0);
}

TEST_CASE("a training step stays within its launches and bytes") {
  manual_seed(1);
  check_training_step(
      example::mlp(), 64,
      {.launches = 18, .kernel_bytes = 7'405'156, .gemms = 8, .gemm_bytes = 2'947'584});
  check_training_step(
      example::cnn(), 4,
      {.launches = 44, .kernel_bytes = 14'184'148, .gemms = 8, .gemm_bytes = 2'603'360});
}

}  // namespace devsel::test::traffic_test
