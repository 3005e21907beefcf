#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <devsel/autograd/graph.hpp>
#include <devsel/autograd/view_geometry.hpp>
#include <devsel/backend/common/arithmetic.hpp>
#include <devsel/tensor/untyped/elementwise.hpp>
#include <devsel/tensor/untyped/views.hpp>

namespace devsel::detail {

inline Handle gradient_on(Device device, Handle&& grad) {
  return grad->device() == device ? std::move(grad)
                                  : copy_to_device("backward", grad, device, CopyMode::blocking);
}

/// total += term, where `in_place` says whether the old total may be overwritten.
inline void accumulate(Handle& total, Handle term, bool in_place) {
  if (total == nullptr) {
    total = std::move(term);
    return;
  }

  Handle sum = in_place ? total : allocate("add", total->shape(), total->dtype, total->device());
  visit_dtype<ComputeFloats>(compute_dtype(total->dtype), [&]<class T>() {
    map_into("add", *sum, Add{}, Input<T>{total.get()}, Input<T>{term.get()});
  });
  sum->storage->bump_version();
  total = std::move(sum);
}

/// The sum of the gradients that reach one tensor. One that comes through a view costs time in
/// proportion to the view, and not to the tensor.
class GradientSum {
 public:
  void add(Handle term) {
    accumulate(whole_, std::move(term), whole_ != nullptr && is_exclusive(whole_));
  }

  /// Parts wait until they are as large as the whole, in case a whole gradient arrives that they
  /// can be added to. That saves filling one with zeros.
  void add(const ViewGeometry& geometry, Handle term) {
    waiting_elements_ += geometry.view.numel();
    parts_.push_back({geometry, std::move(term)});
    if (waiting_elements_ >= geometry.base.numel()) add_parts();
  }

  /// Null if nothing was added.
  Handle take() {
    add_parts();
    return std::move(whole_);
  }

 private:
  struct Part {
    ViewGeometry geometry;
    Handle term;
  };

  DEVSEL_NOINLINE void add_parts() {
    for (auto& [geometry, term] : parts_) {
      if (whole_ == nullptr && !geometry.view.may_overlap()) {
        whole_ = geometry.spread(std::exchange(term, nullptr));
        continue;
      }

      if (whole_ == nullptr) {
        whole_ = geometry.allocate_like_base(*term);
        fill_with_float("view_backward", *whole_, 0);
      } else if (!is_unshared(whole_) || !geometry.is_in_base_layout(*whole_)) {
        whole_ = geometry.in_base_layout(*whole_);
      }
      add_at(geometry.view, term);
    }
    parts_.clear();
    waiting_elements_ = 0;
  }

  /// Overlapping places, as of unfold's windows, are added one slice at a time.
  void add_at(const Layout& places, const Handle& term) {
    if (!places.may_overlap()) {
      Handle target = alias(*whole_, places);
      return accumulate(target, term, true);
    }

    // The shortest dimension whose slices do not overlap, or failing that the shortest of all.
    int best = 0;
    std::pair<bool, std::int64_t> least{true, INT64_MAX};
    for (int d = 0; d < places.dim(); ++d) {
      const std::pair cost{selected(places, d, 0).may_overlap(), places.shape[d]};
      if (places.shape[d] == 1 || cost >= least) continue;
      best = d;
      least = cost;
    }
    for (std::int64_t i = 0; i < places.shape[best]; ++i) {
      add_at(selected(places, best, i), alias(*term, selected(term->layout, best, i)));
    }
  }

  Handle whole_;
  std::vector<Part> parts_;
  std::int64_t waiting_elements_ = 0;
};

}  // namespace devsel::detail
