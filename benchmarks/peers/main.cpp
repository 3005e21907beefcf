// devsel against OpenBLAS, oneDNN, libtorch and PyTorch, on the CPU. `./dev peers` runs it.

#include <sched.h>

#include <devsel/backend/cpu/simd/isa.hpp>
#include <devsel/backend/cpu/threads/threads.hpp>
#include <devsel/platform/cpuid.hpp>

#include "arena.hpp"
#include "arguments.hpp"

namespace {

/// Shared cores differ in speed from moment to moment, so every contender gets the same one.
void stay_on_this_core() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (sched_setaffinity(0, sizeof(one), &one) != 0) {
    throw std::runtime_error("cannot keep the process on one core");
  }
}

void run(const peers::Options& options) {
  if (options.threads > devsel::get_num_threads()) {
    throw example::UsageError(
        fmt::format("only {} threads are available", devsel::get_num_threads()));
  }
  devsel::set_num_threads(options.threads);
  if (options.threads == 1) stay_on_this_core();

  namespace cpu = devsel::detail::cpu;
  fmt::print("\n{}, {} kernels, {} thread{}\n", devsel::detail::platform::cpu_name(),
             cpu::to_string(cpu::active_isa()), options.threads, options.threads == 1 ? "" : "s");
  fmt::print("A ratio is the peer's time over devsel's: its median, and its quartiles.\n");

  peers::Arena arena{options};
  peers::compare_products(arena);
  peers::compare_elementwise(arena);
  peers::compare_training(arena);
  peers::compare_models(arena);
  peers::compare_exported(arena);
  peers::compare_frozen(arena);
  peers::compare_layers(arena);
  peers::compare_clustering(arena);
  peers::compare_generation(arena);
}

}  // namespace

int main(int argc, char** argv) {
  peers::Options options{.threads = 1,
                         .only = "",
                         .data = "/usr/share/datasets/fashion-mnist",
                         .libtorch_worker = DEVSEL_LIBTORCH_WORKER,
                         .pytorch_worker = DEVSEL_PYTORCH_WORKER,
                         .python = "python3"};

  example::Arguments arguments{"Compares devsel with other libraries, on the CPU."};
  arguments.option("--threads N", options.threads, "for every library", 1);
  arguments.option("--only TEXT", options.only, "run the cases whose names contain this");
  arguments.option("--data FOLDER", options.data, "where Fashion-MNIST's .gz files are");
  arguments.option("--python PATH", options.python, "a Python with PyTorch and transformers");
  return arguments.run(argc, argv, [&] { run(options); });
}
