// What work costs a GPU, by count. docs/gpu-path.md publishes these figures.

#include <cstdint>
#include <vector>

#include "scenarios/cost.hpp"
#include "support/device.hpp"

namespace devsel::test::traffic_test {

constexpr const char* gpu = "cuda:1";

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

/// `work` moves at most 1.2 times `least` floats, and nearly all of them in packets.
template <class Work>
void check_near_least(const char* op, std::int64_t least, Work work) {
  const sim::Traffic traffic = cost_of(work).traffic;
  const double ratio = static_cast<double>(traffic.bytes) / static_cast<double>(4 * least);
  fmt::print("{}: {:.2f}\n", op, ratio);
  CHECK(ratio <= 1.2);
  CHECK(traffic.wide_bytes >= 4 * least * 9 / 10);
}

/// Checks `op` and then its gradient, which need `forward` and `backward` passes over the tensor.
template <class Op>
void check_passes(const char* name, const Shape& shape, int forward, int backward, Op op) {
  const auto x = rand(shape).to(gpu).requires_grad_();
  Tensor<float> y;
  check_near_least(name, forward * x.numel(), [&] { y = op(x); });
  check_near_least(name, backward * x.numel(),
                   [&] { return autograd::grad({y}, {x}, {x.detach()}); });
}

TEST_CASE("softmax, the normalisations and dropout move little more than they must") {
  const auto weight = ones({1024}, gpu).requires_grad_();
  check_passes("softmax", {16, 1024}, 2, 3, [](const auto& x) { return softmax(x, 1); });
  check_passes("dropout", {16, 1024}, 2, 2, [](const auto& x) { return dropout(x, 0.5); });
  check_passes("layer_norm", {320, 1024}, 2, 3,
               [&](const auto& x) { return layer_norm(x, {1024}, weight, weight); });

  // A group of more than 4096 floats does not fit in a block, and must be read twice.
  const auto scale = ones({2}, gpu).requires_grad_();
  check_passes("long softmax", {1, 40'960}, 3, 5, [](const auto& x) { return softmax(x, 1); });
  check_passes("batch_norm", {8, 2, 64, 64}, 3, 5, [&](const auto& x) {
    return batch_norm(x, {}, {}, scale, scale, /*training=*/true);
  });
  check_passes("group_norm", {1, 2, 128, 128}, 3, 5,
               [&](const auto& x) { return group_norm(x, 1, scale, scale); });
}

TEST_CASE("whole rows are gathered 16 bytes at a time") {
  const auto table = ones({10, 64}, gpu);
  const auto ids = arange(10, gpu);
  CHECK(cost_of([&] { return embedding(ids, table); }).traffic.wide_bytes == table.numel() * 2 * 4);
}

TEST_CASE("attention is one kernel each way, and holds no scores") {
  const auto x = ones({1, 192, 4}, gpu).requires_grad_();
  cuda::reset_peak_memory_stats(gpu);
  Tensor<float> y;
  CHECK(cost_of([&] { y = scaled_dot_product_attention(x, x, x, {.dropout_p = 0.1}); }).launches ==
        1);
  y.backward(x.detach());
  CHECK(cuda::max_memory_allocated(gpu) < 4 * 192 * 192 / 3);
}

}  // namespace devsel::test::traffic_test
