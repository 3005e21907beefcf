#pragma once

#include <cstdint>

#include <devsel/backend/cpu/scratch.hpp>
#include <devsel/backend/cpu/threads/grain.hpp>
#include <devsel/backend/cpu/threads/parallel.hpp>
#include <devsel/ops/convolution/cpu/planes.hpp>
#include <devsel/ops/convolution/kernel.hpp>

namespace devsel::detail::cpu {

/// The padded planes of one image at a time.
template <class T>
class PaddedImage {
 public:
  PaddedImage(const ConvolutionPlan& plan, const PlaneLayout& layout)
      : plan_{plan},
        layout_{layout},
        planes_{Scratch<T>::zeroed((plan.in_channels * layout.channel_size()) + layout.line)} {}

  const T* load(const T* image) const {
    const std::int64_t area = plan_.windows.inputs();
    parallel_for(plan_.in_channels, grain_for(area), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t channel = begin; channel < end; ++channel) {
        layout_.spread(planes_.data() + (channel * layout_.channel_size()),
                       image + (channel * area));
      }
    });
    return planes_.data();
  }

 private:
  const ConvolutionPlan& plan_;
  const PlaneLayout& layout_;
  Scratch<T> planes_;
};

}  // namespace devsel::detail::cpu
