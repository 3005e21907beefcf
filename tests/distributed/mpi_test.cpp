// mpirun starts several of this program. Each rank takes the device that "auto" gives it.

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include <devsel/backend/cpu/threads/granted.hpp>
#include <devsel/distributed.hpp>

#include "support/device.hpp"
#include "support/launcher.hpp"

namespace devsel::test::mpi_test {

namespace dist = distributed;

/// Starts MPI as a program of the user's might, since it can start only once in a process.
Device join() {
  if (!detail::mpi::has_started()) {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    std::atexit([] { MPI_Finalize(); });
  }
  REQUIRE(dist::get_world_size() > 1);
  return select_device();
}

nn::Sequential<float> make_model(std::uint64_t seed, Device where) {
  manual_seed(seed);
  return nn::Sequential<float>{nn::Linear<float>{6, 16}, nn::ReLU{}, nn::Linear<float>{16, 3}}.to(
      where);
}

template <class AfterBackward>
void train(nn::Sequential<float>& model, const data::LoaderOptions& options, AfterBackward hook) {
  manual_seed(100);
  const auto inputs = randn({60, 6});
  const data::DataLoader loader{data::TensorDataset{inputs, randint(3, {60})}, options};
  optim::SGD optimizer{model.parameters(), {.lr = 0.1, .momentum = 0.9}};

  for (int epoch = 0; epoch < 3; ++epoch) {
    for (auto& [x, y] : loader) {
      optimizer.zero_grad();
      cross_entropy(model(x), y).backward();
      hook();
      optimizer.step();
    }
  }
}

TEST_CASE("unbound ranks find the CPUs of their launcher and divide them") {
  join();
  const std::int64_t shared = detail::platform::affinity_cpus();
  CHECK(detail::cpu::launcher_cpus("") == shared);
  CHECK(detail::cpu::available_cpus() <=
        std::max<std::int64_t>(shared / dist::get_world_size(), 1));
}

TEST_CASE("each rank has a GPU of its own", "[cuda]") {
  const Device own = join();
  CHECK(own == Device{DeviceType::cuda, dist::get_rank()});
}

TEST_CASE("ranks end with the weights of one process that has all their batches") {
  const Device own = join();
  const std::size_t bucket_bytes = GENERATE(1U, 300U, 1U << 20);

  auto model = make_model(static_cast<std::uint64_t>(dist::get_rank()), own);
  dist::broadcast_parameters(model);
  train(model, {.batch_size = 8, .shuffle = true, .device = own, .shard = dist::shard()},
        [&] { dist::average_gradients(model, bucket_bytes); });

  auto alone = make_model(0, "cpu");
  train(alone, {.batch_size = std::int64_t{8} * dist::get_world_size(), .shuffle = true, .seed = 0},
        [] {});

  const StateDict untrained = make_model(0, "cpu").state_dict();
  for (const auto& [name, weights] : model.state_dict()) {
    const auto expected = alone.state_dict().get<float>(name);
    const double gap = max(abs(weights.as<float>().cpu() - expected)).item();
    CHECK(gap < 1e-5);
    CHECK(max(abs(untrained.get<float>(name) - expected)).item() > 1e-2);

    const AnyTensor of_rank_0 = weights.clone();
    dist::broadcast(of_rank_0);
    CHECK(values_of(weights) == values_of(of_rank_0));
  }
}

TEST_CASE("a gradient that some ranks lack counts as zeros") {
  const Device own = join();
  const nn::Linear<double> layer = nn::Linear<double>{2, 1}.to(own);
  const double size = dist::get_world_size();

  if (dist::get_rank() == 1) sum(layer.weight * 6).backward();
  dist::average_gradients(layer);
  check_values(layer.weight.grad(), {6 / size, 6 / size});
  CHECK_FALSE(layer.bias.grad().defined());
}

TEST_CASE("buffers of every dtype are broadcast with the parameters") {
  const Device own = join();
  const auto norm = nn::BatchNorm1d<float>{2}.to(own);
  const StateDict state = norm.state_dict();
  state.get<float>("running_var").fill_(static_cast<float>(dist::get_rank()) + 0.5F);
  state.get<std::int64_t>("num_batches_tracked").fill_(dist::get_rank() + 10);

  dist::broadcast_parameters(norm, 1);
  check_values(state["running_var"], {1.5, 1.5});
  check_values(state["num_batches_tracked"], {11});
}

TEST_CASE("halves are broadcast and reduced") {
  const Device own = join();
  const auto x = full({3}, static_cast<float>(dist::get_rank()) + 0.5F, own).to<BFloat16>();
  dist::broadcast(x, 1);
  check_values(x.to<float>(), {1.5, 1.5, 1.5});
  dist::all_reduce(x);
  check_values(x, std::vector(3, 1.5 * dist::get_world_size()));
}

TEST_CASE("all_reduce combines strided tensors from unlike devices") {
  const Device own = join();
  const int rank = dist::get_rank();
  const double size = dist::get_world_size();
  const auto reduced = [&](dist::ReduceOp op) {
    const auto x = tensor<float>({{1, 7}, {-1, 7}}, rank == 0 ? Device{} : own) * (rank + 1);
    dist::all_reduce(x.select(1, 0), op);
    check_values(x.select(1, 1), {7.0 * (rank + 1), 7.0 * (rank + 1)});
    return x.select(1, 0);
  };
  const double middle = (size + 1) / 2;
  check_values(reduced(dist::ReduceOp::sum), {size * middle, -size * middle});
  check_values(reduced(dist::ReduceOp::avg), {middle, -middle});
  check_values(reduced(dist::ReduceOp::min), {1, -size});
  check_values(reduced(dist::ReduceOp::max), {size, -1});

  const auto flags = tensor<bool>({true, rank == 1, false}, own);
  dist::all_reduce(flags);
  check_values(flags, {1, 1, 0});
  dist::all_reduce(zeros({0, 3}, own));
}

TEST_CASE("ranks that make unlike calls are all told so and can go on") {
  const Device own = join();
  const bool is_odd = dist::get_rank() == 1;
  CHECK_ERROR(Error, "of float32 [2, 3], but rank 1 is at all_reduce (sum) of float32 [3, 2]",
              dist::all_reduce(is_odd ? zeros({3, 2}, own) : zeros({2, 3}, own)));
  CHECK_ERROR(Error, "but rank 1 is at barrier",
              is_odd ? dist::barrier() : dist::broadcast(zeros({2}, own)));
  CHECK_ERROR(Error, "rank 1 is at broadcast_parameters from rank 0 of 2 tensors with 12 elements",
              dist::broadcast_parameters(nn::Linear<float>{is_odd ? 3 : 2, 3}));

  CHECK_ERROR(Error, "there is no rank 9", dist::broadcast(zeros({2}, own), 9));
  CHECK_ERROR(Error, "avg needs floats", dist::all_reduce(arange(2, own), dist::ReduceOp::avg));
  dist::run(dist::barrier);
}

// Each of these needs processes of its own.

TEST_CASE("a rank throws", "[.]") {
  dist::run([] {
    if (dist::get_rank() == 1) throw std::runtime_error("the disk is full");
    dist::barrier();
  });
}

TEST_CASE("a rank leaves early", "[.]") {
  dist::run([] {
    if (dist::get_rank() == 0) dist::barrier();
  });
}

TEST_CASE("a process with no launcher", "[.]") {
  CHECK_ERROR(Error, "inside distributed::run", dist::get_rank());
  CHECK_ERROR(std::runtime_error, "its own", dist::run([] {
                const auto x = tensor<float>({3});
                dist::all_reduce(x, dist::ReduceOp::avg);
                check_values(x, {3});

                const UnderTorchrun stranger{"0", "2", "0"};
                CHECK_ERROR(Error, "torchrun started 2 processes", dist::run([] {}));
                throw std::runtime_error("its own");
              }));
  CHECK_ERROR(Error, "cannot start a second time", dist::run([] {}));
}

TEST_CASE("after broadcast_parameters the ranks draw their own numbers from one seed") {
  const Device where = join();
  const auto is_common = [](const Tensor<float>& x) {
    const Tensor<float> greatest = x.clone();
    dist::all_reduce(greatest, dist::ReduceOp::max);
    return equal(greatest, x);
  };
  const auto mask = [&] { return dropout(ones({256}, where)); };

  dist::broadcast_parameters(make_model(1, where));
  const auto state = get_rng_state();
  const auto first = mask();
  CHECK_FALSE(is_common(first));
  CHECK_FALSE(is_common(rand({256}, where)));

  // One rank's saved state resumes them all.
  dist::broadcast(state);
  set_rng_state(state);
  CHECK(equal(mask(), first));

  manual_seed(2);
  CHECK(is_common(rand({256}, where)));
  CHECK_FALSE(is_common(mask()));
}

}  // namespace devsel::test::mpi_test
