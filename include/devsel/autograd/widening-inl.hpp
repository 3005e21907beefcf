#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include <devsel/autograd/in_place.hpp>
#include <devsel/autograd/recording.hpp>
#include <devsel/autograd/widening.hpp>
#include <devsel/tensor/untyped/copy.hpp>

namespace devsel::detail {

DEVSEL_INLINE Handle widened_with_gradient(const Handle& x) {
  Handle wide = widened("to", x);
  if (wide == x) return wide;

  record_one("to_copy", *wide, x,
             [dtype = x->dtype](const Handle& grad) { return with_precision("to", *grad, dtype); });
  return wide;
}

/// The storage of a float copy, which can give up its memory.
class Widening::Memory final : public Storage {
 public:
  Memory(const TensorState& source, std::shared_ptr<Storage> copy)
      : Storage{copy->bytes(), copy->device()},
        source_{alias(source, source.layout)},
        source_version_{source.storage->version()} {
    hold(std::move(copy));
  }

  void release() {
    attach(nullptr);
    copy_ = nullptr;
  }

  void restore() {
    const std::lock_guard lock{mutex_};
    if (copy_ != nullptr) return;
    check_unchanged(*source_, source_version_);
    hold(widened("to", source_)->storage);
  }

 private:
  void hold(std::shared_ptr<Storage> copy) {
    copy_ = std::move(copy);
    attach(copy_->data(), copy_->pending());
  }

  Handle source_;
  std::uint64_t source_version_;
  std::shared_ptr<Storage> copy_;
  std::mutex mutex_;  ///< Several threads may run backward through one retained graph.
};

DEVSEL_INLINE Widening::~Widening() {
  if (saved_ == nullptr) return;
  for (const std::weak_ptr<Memory>& each : *saved_) {
    if (const auto memory = each.lock()) memory->release();
  }
}

DEVSEL_INLINE Handle Widening::widen(const Handle& x) {
  if (x == nullptr) return x;
  Handle wide = widened_with_gradient(x);
  if (wide == x || !grad_enabled || tracer != nullptr) return wide;

  const auto memory = std::make_shared<Memory>(*x, std::move(wide->storage));
  wide->storage = memory;
  if (saved_ == nullptr) saved_ = std::make_shared<std::vector<std::weak_ptr<Memory>>>();
  saved_->push_back(memory);
  return wide;
}

DEVSEL_INLINE Handle Widening::narrow(const Handle& result, DType dtype) const {
  if (result == nullptr) return result;
  Handle out = with_precision("to", *result, dtype);

  // This rule runs before any of the op's own.
  record_one("to_copy", *out, result, [saved = saved_](const Handle& grad) {
    for (std::size_t i = 0; saved != nullptr && i < saved->size(); ++i) {
      if (const auto memory = (*saved)[i].lock()) memory->restore();
    }
    return widened("to", grad);
  });
  return out;
}

}  // namespace devsel::detail
