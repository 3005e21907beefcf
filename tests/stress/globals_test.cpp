// Part of each check here runs after main, and shows in the program's exit status.

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>

#include "stress/common.hpp"

namespace devsel::test::stress::globals_test {

/// One of everything, on the device under test, with a loader's workers running.
class Belongings {
 public:
  Belongings() {
    const NoGrad no_grad;
    layer_.weight.fill_(2);
    layer_.bias.fill_(1);
  }

  // CUDA may have shut down by now, so on a GPU it is enough that the members go in silence.
  ~Belongings() {
    if (where_.is_cuda() || (work() && cpu_computes())) return;
    std::fputs("FAILED: a wrong result in a destructor\n", stderr);
    std::_Exit(EXIT_FAILURE);
  }

  Belongings(const Belongings&) = delete;
  Belongings& operator=(const Belongings&) = delete;

  bool work() {
    const StreamGuard guard{stream_};
    const float sample = (*++pass_).item();
    output_ = layer_(input_.slice(0, 0, 3));
    done_.record();
    return sample == ++batches_ && output_[2][1].item() == (128 * 3 * 2) + 1 &&
           pinned_[4].item() == 1;
  }

 private:
  Device where_ = device();
  Tensor<float> input_ = full({128, 128}, 3, where_);
  Tensor<float> pinned_ = ones({5}, where_).to("cpu", non_blocking);
  Tensor<float> output_;  ///< Keeps a graph alive.
  nn::Linear<float> layer_ = nn::Linear<float>{128, 2}.to(where_);
  Stream stream_{where_};
  Event done_;
  Loader loader_{{100}, {.num_workers = 2, .pin_memory = true, .device = where_}};
  Loader::Iterator pass_ = loader_.begin();
  float batches_ = 0;
};

std::optional<Belongings> made_in_main;  // It outlives whatever the first use of devsel starts.
Belongings made_before_main;
const bool worked_before_main = made_before_main.work();

TEST_CASE("globals work before main and during it and after it", "[globals]") {
  CHECK(worked_before_main);
  CHECK(made_before_main.work());
  CHECK(made_in_main.emplace().work());
}

TEST_CASE("a function's static works until the program ends", "[globals]") {
  static Belongings belongings;
  CHECK(belongings.work());
}

TEST_CASE("a thread_local works until its thread ends and then frees its memory", "[globals]") {
  const auto use = [] {
    thread_local Belongings belongings;
    return belongings.work();
  };

  const auto cached = [] { return detail::host_allocator().stats().allocated; };
  const std::size_t before = cached();
  bool worked = false;
  std::thread{[&] { worked = use(); }}.join();
  CHECK(worked);
  CHECK(cached() == before);
  CHECK(use());
}

}  // namespace devsel::test::stress::globals_test
