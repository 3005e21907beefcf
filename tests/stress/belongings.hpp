#pragma once

#include <cstdio>
#include <cstdlib>

#include "stress/common.hpp"

namespace devsel::test::stress {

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

}  // namespace devsel::test::stress
