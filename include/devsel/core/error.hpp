#pragma once

#include <stdexcept>

#include <devsel/core/config.hpp>

namespace devsel {

/// The base of everything that devsel throws.
class DEVSEL_EXPORT Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A device is misspelt, unavailable or failing, or operands are on different devices.
class DEVSEL_EXPORT DeviceError : public Error {
 public:
  using Error::Error;
};

/// A shape, a dimension or an index does not fit.
class DEVSEL_EXPORT ShapeError : public Error {
 public:
  using Error::Error;
};

/// An allocation failed even after the caches were emptied. The program can carry on.
class DEVSEL_EXPORT OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A file cannot be read as the format that was asked for.
class DEVSEL_EXPORT FormatError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Runs a step where exceptions cannot be reported, as in a destructor, and returns whether it
/// succeeded. A failed GPU or a full heap will cause an error again at the next call.
template <class Step>
bool best_effort(Step step) noexcept {
  try {
    step();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace detail
}  // namespace devsel
