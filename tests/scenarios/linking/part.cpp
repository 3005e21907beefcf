#include "part.hpp"

#include <devsel/runtime.hpp>
#include <devsel/runtime/storage.hpp>

namespace ds = devsel;

const int devices_before_main = ds::cuda::device_count();

Part DEVSEL_PART() {
  return {devices_before_main, [](const char* name) { ds::set_default_device(name); },
          [] { return ds::get_default_device().str(); },
          [](std::size_t bytes) -> std::shared_ptr<void> {
            return ds::detail::make_storage(bytes, "cuda:1");
          },
          [] { return ds::cuda::memory_allocated(1); }};
}
