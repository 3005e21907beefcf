#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>

#include <devsel/core/config.hpp>
#include <devsel/core/error.hpp>
#include <devsel/platform/process.hpp>

namespace devsel::detail {

/// The addresses of all living modules. C++ cannot list a class's members, but a module whose
/// address lies inside another module is one of them.
class ModuleRegistry {
 public:
  DEVSEL_SINGLETON static ModuleRegistry& instance() {
    static ModuleRegistry* const registry = [] {
      const auto unlock = [] { instance().mutex_.unlock(); };
      auto* made = new ModuleRegistry;
      platform::on_fork([] { instance().mutex_.lock(); }, unlock, unlock);
      return made;
    }();
    return *registry;
  }

  /// Moving a module must not throw, so one that there is no memory for goes unregistered.
  DEVSEL_NOINLINE static void add(const void* module, std::size_t size) noexcept {
    best_effort([&] {
      const std::lock_guard lock{instance().mutex_};
      instance().sizes_[module] = size;
    });
  }

  DEVSEL_NOINLINE static void remove(const void* module) noexcept {
    best_effort([&] {
      const std::lock_guard lock{instance().mutex_};
      instance().sizes_.erase(module);
    });
  }

  /// The first module at or after `begin` and before `end`, or null.
  static const void* first_in(const void* begin, const void* end) {
    const std::lock_guard lock{instance().mutex_};
    const auto found = instance().sizes_.lower_bound(begin);
    return found != instance().sizes_.end() && std::less<>{}(found->first, end) ? found->first
                                                                                : nullptr;
  }

  /// The last module before `address`, if it is large enough to reach that far, or else null.
  static const void* reaching(const void* address) {
    const std::lock_guard lock{instance().mutex_};
    auto found = instance().sizes_.upper_bound(address);
    if (found == instance().sizes_.begin()) return nullptr;

    const auto& [module, size] = *--found;
    return std::less<const void*>{}(address, static_cast<const std::byte*>(module) + size)
               ? module
               : nullptr;
  }

 private:
  std::mutex mutex_;
  std::map<const void*, std::size_t> sizes_;
};

}  // namespace devsel::detail
