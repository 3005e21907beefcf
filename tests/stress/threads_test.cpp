#include <cstddef>
#include <cstdint>
#include <future>
#include <latch>
#include <optional>
#include <vector>

#include "stress/common.hpp"

namespace devsel::test::stress::threads_test {

constexpr int threads = 8;
using Values = std::vector<float>;

/// What `work(thread)` gives on each of the threads, which start together.
std::vector<Values> on_all_threads(const std::function<Values(int)>& work) {
  std::latch start{threads};
  std::vector<std::future<Values>> running(threads);
  for (int thread = 0; thread < threads; ++thread) {
    running[static_cast<std::size_t>(thread)] = std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      return work(thread);
    });
  }

  std::vector<Values> results;
  results.reserve(threads);
  for (std::future<Values>& result : running) results.push_back(result.get());
  return results;
}

TEST_CASE("eight threads that share a model get one thread's results", "[threads]") {
  const bool records = GENERATE(false, true);
  const bool own_streams = GENERATE(false, true);
  CAPTURE(records, own_streams);

  manual_seed(1);
  const auto model = nn::Sequential<float>{nn::Conv2d<float>{1, 4, 3, {.padding = 1}},
                                           nn::BatchNorm2d<float>{4},
                                           nn::ReLU{},
                                           nn::MaxPool2d{2},
                                           nn::Flatten{},
                                           nn::Dropout{},
                                           nn::Linear<float>{64, 10}}
                         .to(device())
                         .eval();
  const auto images = randn({threads, 2, 1, 8, 8}, device());

  const auto predict = [&](int thread) {
    std::optional<NoGrad> no_grad;
    std::optional<StreamGuard> guard;
    if (!records) no_grad.emplace();
    if (own_streams) guard.emplace(Stream{device()});

    Values all;
    for (int round = 0; round < 8; ++round) {
      const Tensor<float> logits = model(images[(thread + round) % threads]);
      if (logits.requires_grad() != records) throw Error("another thread's NoGrad was followed");
      for (const float logit : logits.to_vector()) all.push_back(logit);
    }
    return all;
  };

  // The threads go first, so that they also race to start whatever is started on first use.
  for (int thread = 0; const Values& shared : on_all_threads(predict)) {
    CHECK(shared == predict(thread++));
  }
}

TEST_CASE("eight threads that run backward through one parameter lose no gradient", "[threads]") {
  const auto weight = ones({100}, device()).requires_grad_();
  on_all_threads([&](int thread) {
    const StreamGuard guard{Stream{device()}};
    for (int round = 0; round < 10; ++round) sum(weight * (thread + 1)).backward();
    return Values{};
  });
  CHECK(weight.grad().to_vector() == Values(100, 10 * (1 + 2 + 3 + 4 + 5 + 6 + 7 + 8)));
}

TEST_CASE("a placement callback hears threads one at a time and can remove itself", "[threads]") {
  const auto x = ones({4}, device());
  int heard = 0;
  set_placement_callback([&heard, limit = std::vector{20}](const Placement& placement) {
    if (placement.op != "relu") return;
    if (heard + 1 == limit[0]) set_placement_callback({});
    (void)relu(ones({limit[0]}));  // It is not told of its own ops, and still has its captures.
    ++heard;
  });

  on_all_threads([&](int /*thread*/) {
    for (int round = 0; round < 5; ++round) (void)relu(x);
    return Values{};
  });
  CHECK(heard == 20);
}

TEST_CASE("eight threads share the pool and the cache while one empties it", "[threads]") {
  constexpr std::int64_t count = 1 << 16;  // Enough for both.
  const ThreadCount pool{3};
  const auto totals = on_all_threads([&](int thread) {
    Values own;
    for (int round = 0; round < 3; ++round) {
      own.push_back(sum(full({count}, static_cast<float>(thread + round), device())).item());
      if (thread == 0) cuda::empty_cache();
    }
    return own;
  });

  for (float first = 0; const Values& own : totals) {
    CHECK(own == Values{first * count, (first + 1) * count, (first + 2) * count});
    ++first;
  }
}

}  // namespace devsel::test::stress::threads_test
