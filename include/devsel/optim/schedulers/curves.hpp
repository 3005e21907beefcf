#pragma once

namespace devsel::detail::schedules {

/// Half a cosine, which is 1 at a progress of 0 and falls to 0 at a progress of 1.
inline double cosine_fall(double progress) {
  constexpr double pi = 3.141592653589793;
  return (1 + __builtin_cos(pi * progress)) / 2;
}

/// `start` where the share is 1, and `end` where it is 0.
inline double blend(double start, double end, double share) {
  return end + ((start - end) * share);
}

}  // namespace devsel::detail::schedules
