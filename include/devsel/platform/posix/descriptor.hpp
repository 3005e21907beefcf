#pragma once

#include <unistd.h>
#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include <devsel/platform/file_failure.hpp>

namespace devsel::detail::platform {

/// The error message for errno.
inline std::string last_system_error() { return std::generic_category().message(errno); }

inline void require(bool succeeded) {
  if (!succeeded) throw FileFailure{last_system_error()};
}

/// Repeats a system call for as long as signals interrupt it.
template <class Call>
auto retry_on_eintr(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// Owns a file descriptor. A negative value means that there is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_{number} {}
  Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
  ~Descriptor() { close(); }

  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

  /// Returns whether it succeeded. A network file system may report a failed write only here.
  bool close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

}  // namespace devsel::detail::platform
