// Counts the allocations, locks and system calls in a frozen model's first runs, on a new thread.
// Each counter must also be seen to count.

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <stdexcept>
#include <thread>
#include <tuple>

#include <devsel/freeze.hpp>

namespace ds = devsel;
namespace nn = ds::nn;

namespace {

struct Counts {
  int allocations = 0;
  int locks = 0;
  int system_calls = 0;
};

thread_local Counts counts;

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// From now on this thread's system calls are counted, and not made.
void trap_system_calls() {
  std::signal(SIGSYS, [](int /*signal*/) { ++counts.system_calls; });
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 1, 0),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(rules), rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    throw std::runtime_error("seccomp is not available");
}

struct Model : nn::Module<Model> {
  nn::Sequential<float> images{nn::Conv2d<float>{3, 32, 3},
                               nn::BatchNorm2d<float>{32},
                               nn::ReLU{},
                               nn::Conv2d<float>{32, 32, 3, {.padding = 1}},
                               nn::MaxPool2d{2},
                               nn::Conv2d<float>{32, 32, 3, {.groups = 32}},
                               nn::ConvTranspose2d<float>{32, 8, 3, {.stride = 2}},
                               nn::GroupNorm<float>{2, 8}};
  nn::Embedding<float> embed{10, 8};
  nn::TransformerEncoderLayer<float> encoder{8, 2};
  nn::LSTM<float> lstm{8, 16};

  auto forward(const ds::Tensor<float>& x, const ds::Tensor<std::int64_t>& ids,
               const nn::LSTMState<float>& start) {
    const auto [y, state] =
        lstm(encoder(images(x).flatten(2).permute(2, 0, 1) + embed(ids)), start);
    return std::tuple{ds::topk(y, 3).values, ds::sum(y.flatten().expand({9, -1})), state};
  }

  void members(nn::Members& m) override {
    m.child("images", images);
    m.child("embed", embed);
    m.child("encoder", encoder);
    m.child("lstm", lstm);
  }
};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier,
// readability-identifier-naming)
extern "C" {

void* __libc_malloc(std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t bytes) {
  ++counts.allocations;
  return __libc_malloc(bytes);
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) {
  ++counts.allocations;
  return __libc_memalign(alignment, bytes);
}

int pthread_mutex_lock(pthread_mutex_t* mutex) {
  static auto* const lock = original<int(pthread_mutex_t*)>("pthread_mutex_lock");
  ++counts.locks;
  return lock(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) {
  static auto* const lock = original<int(pthread_mutex_t*)>("pthread_mutex_trylock");
  ++counts.locks;
  return lock(mutex);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier,
// readability-identifier-naming)

int main() {
  auto model = Model{}.eval();
  const auto x = ds::randn({1, 3, 30, 30});
  const auto ids = ds::zeros<std::int64_t>({1});
  const nn::LSTMState<float> start{ds::zeros({1, 1, 16}), ds::zeros({1, 1, 16})};
  const auto frozen = ds::freeze(model, x, ids, start);
  auto copy = frozen;
  copy.set_num_threads(1);

  counts = {};
  const auto expected = model(x, ids, std::get<2>(model(x, ids, start)));
  const Counts eager = counts;

  Counts real_time;
  int trapped = 0;
  std::atomic<bool> is_done = false;
  std::thread{[&] {
    trap_system_calls();
    counts = {};
    for (int block = 0; block < 2; ++block) {
      copy.input<float>(0).copy_(x);
      copy.run();
      for (const std::size_t part : {2U, 3U})
        copy.input<float>(part).copy_(copy.output<float>(part));
    }
    real_time = counts;

    syscall(SYS_getpid);
    trapped = counts.system_calls - real_time.system_calls;
    is_done = true;
    while (is_done) {
    }  // Ending a thread takes system calls.
  }}.detach();
  while (!is_done) std::this_thread::yield();

  const bool is_right = ds::allclose(copy.output<float>(0), std::get<0>(expected), 0, 1e-4);
  fmt::print(
      "frozen: {} allocations, {} locks and {} system calls; not frozen: {} allocations and {} "
      "locks\n",
      real_time.allocations, real_time.locks, real_time.system_calls, eager.allocations,
      eager.locks);
  const bool counts_work = eager.allocations > 0 && eager.locks > 0 && trapped == 1;
  return is_right && counts_work &&
                 real_time.allocations + real_time.locks + real_time.system_calls == 0
             ? 0
             : 1;
}
