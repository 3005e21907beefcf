#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/device.hpp"

namespace devsel::test::loader_test {

using data::DataLoader;
using data::TensorDataset;
using Indices = std::vector<std::int64_t>;

/// Sample i is ({i, -i}, i).
auto rows(std::int64_t count, Device where = DeviceType::cpu) {
  const auto labels = arange(count, where);
  return TensorDataset{labels.to<float>().unsqueeze(1) * tensor<float>({1, -1}, where), labels};
}

/// A user's dataset, with a hook that runs for each sample.
struct Squares {
  std::size_t count;
  std::function<void(std::size_t)> hook = [](std::size_t) {};

  std::size_t size() const { return count; }

  std::pair<Tensor<float>, int> operator[](std::size_t i) const {
    hook(i);
    return {full({2}, static_cast<float>(i * i)), static_cast<int>(i)};
  }
};

Indices labels_of(const auto& loader) {
  Indices labels;
  for (const auto& [x, y] : loader) {
    for (const std::int64_t label : y.to_vector()) labels.push_back(label);
  }
  return labels;
}

TEST_CASE("batches arrive whole and in order on the device and can be kept") {
  const int workers = GENERATE(0, 2);
  const bool pin = GENERATE(false, true);
  const Device source = GENERATE(Device{}, device());
  const DataLoader loader{
      rows(10, source),
      {.batch_size = 4, .num_workers = workers, .pin_memory = pin, .device = device()}};
  CHECK(loader.size() == 3);

  std::vector<Tensor<float>> kept;
  for (auto& [x, y] : loader) {
    CHECK(x.device() == device());
    check_close(x.select(1, 0), y.to<float>());
    kept.push_back(x);
  }
  REQUIRE(kept.size() == 3);
  CHECK(labels_of(loader) == arange(10).to_vector());
  check_values(kept[0], {0, 0, 1, -1, 2, -2, 3, -3});
  check_values(kept[2], {8, -8, 9, -9});
}

TEST_CASE("with no device a loader gives pinned batches of the user's own") {
  const DataLoader loader{rows(4), {.pin_memory = true}};
  const auto [x, y] = *loader.begin();
  CHECK(labels_of(loader) == Indices{0, 1, 2, 3});
  CHECK(y.is_pinned() == cuda::is_available());
  CHECK(y.item() == 0);
}

TEST_CASE("drop_last leaves out the short batch") {
  CHECK(labels_of(DataLoader{rows(5), {.batch_size = 2, .drop_last = true}}) ==
        Indices{0, 1, 2, 3});
  CHECK(labels_of(DataLoader{rows(1), {.batch_size = 2, .drop_last = true}}).empty());
}

TEST_CASE("an empty dataset has no batches and cannot be shuffled") {
  CHECK(labels_of(DataLoader{rows(0), {.num_workers = 2, .device = device()}}).empty());
  CHECK_ERROR(Error, "empty dataset", labels_of(DataLoader{rows(0), {.shuffle = true}}));
}

TEST_CASE("order depends on the seed and the epoch and not on the workers") {
  const auto loader_with = [](int workers, std::uint64_t seed) {
    return DataLoader{rows(50),
                      {.batch_size = 7,
                       .shuffle = true,
                       .num_workers = workers,
                       .device = device(),
                       .seed = seed}};
  };
  const auto alone = loader_with(0, 1);
  const Indices first = labels_of(alone);
  const Indices second = labels_of(alone);
  CHECK(std::ranges::is_permutation(first, arange(50).to_vector()));
  CHECK(first != second);
  CHECK(first != labels_of(loader_with(0, 2)));

  auto helped = loader_with(3, 1);
  CHECK(labels_of(helped) == first);
  helped = loader_with(3, 1);
  helped.set_epoch(1);
  CHECK(labels_of(helped) == second);
}

TEST_CASE("with no seed of its own a loader follows manual_seed") {
  const auto order_after = [](std::uint64_t seed) {
    manual_seed(seed);
    return labels_of(DataLoader{rows(20), {.shuffle = true}});
  };
  CHECK(order_after(3) == order_after(3));
  CHECK(order_after(3) != order_after(4));
}

TEST_CASE("shards deal out one order, and shuffled ones wrap around to be of one length") {
  const auto part = [](std::int64_t samples, data::Shard shard, bool shuffle = false) {
    const DataLoader loader{rows(samples), {.batch_size = 2, .shuffle = shuffle, .shard = shard}};
    return labels_of(loader);
  };
  // As PyTorch's DistributedSampler gives them.
  CHECK(part(5, {0, 4}) == Indices{0, 4});
  CHECK(part(5, {3, 4}, true).size() == 2);
  CHECK(part(2, {4, 5}) == Indices{0});
  CHECK(part(0, {1, 2}).empty());

  const Indices all = labels_of(DataLoader{rows(6), {.shuffle = true, .seed = 0}});
  CHECK(part(6, {0, 2}, true) == Indices{all[0], all[2], all[4]});
  CHECK(part(6, {1, 2}, true) == Indices{all[1], all[3], all[5]});

  CHECK_ERROR(Error, "no shard 2 among 2", part(6, {2, 2}));
  CHECK_ERROR(Error, "no shard 0 among 0", part(6, {0, 0}));
}

TEST_CASE("shards that are not shuffled have each sample once, in equally many batches") {
  const std::int64_t samples = GENERATE(range(3, 15));
  const std::int64_t batch_size = GENERATE(2, 3);
  Indices seen;
  for (int index = 0; index < 3; ++index) {
    const DataLoader loader{rows(samples), {.batch_size = batch_size, .shard = {index, 3}}};
    CHECK(loader.size() == (samples + (3 * batch_size) - 1) / (3 * batch_size));
    for (const auto& [x, y] : loader) CHECK(y.numel() > 0);
    for (const std::int64_t label : labels_of(loader)) seen.push_back(label);
  }

  std::sort(seen.begin(), seen.end());
  CHECK(seen == arange(samples).to_vector());
}

TEST_CASE("each shard's transforms draw other random numbers") {
  const auto noise_of = [](int index) {
    const auto noise = [](const Tensor<float>& /*x*/, int /*label*/) { return rand({2}); };
    const DataLoader loader{data::Transformed{Squares{4}, noise}, {.shard = {index, 2}}};
    return (*loader.begin()).to_vector();
  };
  CHECK(noise_of(0) == noise_of(0));
  CHECK(noise_of(0) != noise_of(1));
}

TEST_CASE("every order of a shuffle is as likely as any other") {
  const DataLoader loader{rows(3), {.batch_size = 3, .shuffle = true, .seed = 0}};
  std::map<Indices, int> counts;
  for (int epoch = 0; epoch < 1200; ++epoch) ++counts[labels_of(loader)];
  CHECK(counts.size() == 6);
  for (const auto& [order, count] : counts) CHECK(count == Catch::Approx(200).margin(55));
}

TEST_CASE("a user's dataset and transform are batched too") {
  const auto noisy = [](const Tensor<float>& x, int label) {
    return std::tuple{x + rand({2}), label};
  };
  const auto first_batch = [&](int workers) {
    const DataLoader loader{data::Transformed{Squares{9}, noisy},
                            {.batch_size = 3,
                             .num_workers = workers,
                             .pin_memory = true,
                             .device = device(),
                             .seed = 1}};
    return *loader.begin();
  };
  const auto [x, y] = first_batch(0);
  check_values(floor(x), {0, 0, 1, 1, 4, 4});
  check_close(y, arange(3));
  check_close(std::get<0>(first_batch(3)), x, {});

  check_close(*DataLoader{std::vector{0.5, 1.5}, {.batch_size = 2}}.begin(),
              tensor<double>({0.5, 1.5}));
}

TEST_CASE("a sample's failure arrives in order with its index and the pass can go on") {
  const Squares dataset{6, [](std::size_t i) {
                          if (i == 3) throw std::out_of_range("unreadable");
                        }};
  const int workers = GENERATE(0, 2);
  const DataLoader loader{dataset, {.batch_size = 2, .num_workers = workers, .device = device()}};
  auto batch = loader.begin();
  check_values((*batch).second, {0, 1});

  ++batch;
  try {
    (void)*batch;
    FAIL("nothing was thrown");
  } catch (const data::SampleError& error) {
    CHECK(error.index() == 3);
    CHECK(std::string{error.what()} == "DataLoader: sample 3: unreadable");
    CHECK_THROWS_AS(std::rethrow_if_nested(error), std::out_of_range);
  }
  check_values((*++batch).second, {4, 5});
  CHECK((++batch == loader.end()));
}

TEST_CASE("bad datasets and settings are refused by name") {
  CHECK_ERROR(data::SampleError,
              "sample 1: it has shape [3], but the first in its batch has shape [2]",
              *DataLoader{std::vector{ones({2}), ones({3})}, {.batch_size = 2}}.begin());
  CHECK_ERROR(ShapeError, "shapes [2] and [3] differ", TensorDataset{ones({2}), ones({3})});
  CHECK_ERROR(Error, "batch_size must be at least 1, but it is 0",
              DataLoader{rows(1), {.batch_size = 0}});
  CHECK_ERROR(DeviceError, "CUDA is unavailable", DataLoader{rows(1), {.device = "cuda:127"}});
}

TEST_CASE("workers run ahead by their prefetch and stop when the loop is left") {
  std::atomic<int> made = 0;
  const DataLoader loader{Squares{1000, [&](std::size_t) { ++made; }},
                          {.num_workers = 2, .prefetch = 3, .device = device()}};
  for ([[maybe_unused]] auto& batch : loader) {
    while (made < 7) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    break;
  }
  CHECK(made == 7);
  check_values((*loader.begin()).second, {0});
}

static_assert(!std::is_reference_v<decltype(*DataLoader{rows(1)}.begin())>, "it would dangle");

TEST_CASE("a pass outlives its loader") {
  auto batch = DataLoader{rows(4), {.batch_size = 2, .num_workers = 1, .device = device()}}.begin();
  check_values(std::get<1>(*++batch), {2, 3});
}

}  // namespace devsel::test::loader_test
