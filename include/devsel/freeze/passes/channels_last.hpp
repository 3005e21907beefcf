#pragma once

// A convolution gives its result with the channels last. A copy after it restores the model's own
// order, but every step that can reads the first form, which leaves most of those copies dead.

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <devsel/backend/cpu/loops/reduce.hpp>
#include <devsel/freeze/passes/fuse.hpp>
#include <devsel/ops/pooling/kernel.hpp>
#include <devsel/ops/reduction/kernel.hpp>

namespace devsel::detail::freezing {

class ChannelsLastPass {
 public:
  static void run(Trace& trace) {
    ChannelsLastPass pass{trace};
    for (Step& step : std::exchange(trace.steps, {})) pass.add(std::move(step));
  }

 private:
  /// A buffer with the same images as another, but with their channels last.
  struct Twin {
    BufferId buffer;
    Shape images;

    std::int64_t pixels() const { return images[2] * images[3]; }
    Layout layout() const {
      return {images, {pixels() * images[1], 1, images[3] * images[1], images[1]}};
    }
  };

  explicit ChannelsLastPass(Trace& trace) : trace_{trace}, uses_{trace.uses()} {}

  void add(Step step) {
    if (step.replayed) redirect(step, *step.replayed);
    const std::optional<Shape> images = step.replayed ? std::nullopt : images_of(step);

    if (step.head) redirect(step.head->in);
    for (Formula& formula : step.formulas) {
      for (Formula::Source& source : formula.sources) {
        if (View* view = std::get_if<View>(&source); view != nullptr && images) redirect(*view);
      }
    }
    step.has_channels_last = images.has_value();
    if (!images || (*images)[1] == 1 || (*images)[2] * (*images)[3] == 1)
      return trace_.steps.push_back(std::move(step));

    const Twin twin{trace_.add_buffer(trace_.buffers[step.result()].bytes), *images};
    const BufferId original = std::exchange(step.result(), twin.buffer);
    trace_.steps.push_back(std::move(step));
    trace_.steps.push_back({"channels first", trace_.copy({original, Layout::contiguous(*images)},
                                                          {twin.buffer, twin.layout()})});
    if (uses_[original].writers.size() == 1) twins_.emplace(original, twin);
  }

  /// The step's result as images, if it should have its channels last.
  std::optional<Shape> images_of(Step& step) const {
    if (step.head)
      return step.head->is_image ? std::optional{step.head->image_shape()} : std::nullopt;

    for (const BufferId buffer : step.reads()) {
      const auto twin = twins_.find(buffer);
      if (twin != twins_.end() && reads_in_step(trace_, step, buffer) &&
          reshape_formulas(step.formulas, twin->second.images))
        return twin->second.images;
    }
    return std::nullopt;
  }

  /// Makes a view refer to its buffer's twin, if each of its dimensions steps through only images,
  /// only channels or only pixels.
  bool redirect(View& view) const {
    const auto twin = twins_.find(view.buffer);
    if (twin == twins_.end()) return false;

    const std::int64_t channels = twin->second.images[1];
    const std::int64_t pixels = twin->second.pixels();
    std::int64_t last_channel = 0;
    std::int64_t last_pixel = 0;
    const auto moved = [&](std::int64_t distance, std::int64_t times) {
      const std::int64_t channel = distance / pixels % channels;
      const std::int64_t pixel = distance % pixels;
      last_channel += channel * times;
      last_pixel += pixel * times;
      return distance - (distance % (channels * pixels)) + (pixel * channels) + channel;
    };

    Layout layout = view.layout;
    layout.offset = moved(layout.offset, 1);
    for (int d = 0; d < layout.dim(); ++d)
      layout.strides[d] = moved(layout.strides[d], layout.shape[d] - 1);
    if (last_channel >= channels || last_pixel >= pixels) return false;
    view = {twin->second.buffer, layout};
    return true;
  }

  void redirect(Step& step, Replayed& launch) const {
    const auto twin =
        launch.reads.size() == 1 ? twins_.find(launch.reads.front().buffer) : twins_.end();
    if (twin == twins_.end()) return;

    View in = launch.reads.front();
    const Shape& images = twin->second.images;
    if (launch.kernel.as<StridedCopy>() != nullptr) {
      if (redirect(in)) launch = trace_.copy(launch.writes.front(), in);
    } else if (!trace_.is_whole(in)) {
      return;
    } else if (const auto* mean = launch.kernel.as<Reduce<Mean, float>>()) {
      if (mean->inner != 1 || mean->length != twin->second.pixels()) return;
      launch.kernel.write(0, Reduce<Mean, float>{mean->out, trace_.address_of(twin->second.buffer),
                                                 images[0], mean->length, images[1]});
      launch.reads = {{twin->second.buffer, twin->second.layout()}};
    } else if (const auto* pool = launch.kernel.as<MaxPool<SlidingAxis, float>>()) {
      const bool needs_winners =
          launch.writes.size() > 1 && !uses_[launch.writes.back().buffer].is_unread();
      if (needs_winners || pool->windows.rows.inputs != images[2] ||
          pool->windows.columns.inputs != images[3])
        return;
      step.head = Head{{in.buffer, Layout::contiguous(images)},
                       pool->windows,
                       images[1],
                       images[1],
                       {},
                       {},
                       launch.writes.front().buffer,
                       true};
      step.replayed.reset();
    }
  }

  Trace& trace_;
  std::vector<Uses> uses_;
  std::map<BufferId, Twin> twins_;
};

}  // namespace devsel::detail::freezing
