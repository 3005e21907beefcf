#pragma once

#include <devsel/runtime/providers.hpp>
#include <string>

#include <devsel/runtime/placement.hpp>

namespace devsel::test {

struct WithoutLibraries {
  WithoutLibraries() { detail::avoids_libraries = true; }
  ~WithoutLibraries() { detail::avoids_libraries = false; }
};

/// What the placement log says did the work, for each op that names anything, joined by commas.
template <class Work>
std::string providers_of(Work work) {
  struct Listening {
    std::string heard;

    ~Listening() { set_placement_callback({}); }
  } log;
  set_placement_callback([&log](const Placement& each) {
    if (!each.provider.empty()) log.heard += (log.heard.empty() ? "" : ", ") + each.provider;
  });
  (void)work();
  return log.heard;
}

}  // namespace devsel::test
