#pragma once

#include <string>

#include <devsel/core/device.hpp>
#include <devsel/core/error.hpp>
#include <devsel/core/fault.hpp>

namespace devsel::detail {

/// Throws the exception for what a kernel on `device` reported.
[[noreturn]] DEVSEL_COLD inline void throw_fault(const Fault& fault, Device device) {
  const std::string op = std::string{fault.op} + ": ";
  const std::string value = std::to_string(fault.value);
  const std::string bound = std::to_string(fault.bound);
  const std::string note =
      device.is_cpu() ? "" : " (found on " + device.str() + ", by an earlier call than this one)";

  switch (static_cast<Fault::Kind>(fault.kind)) {
    case Fault::Kind::bad_index:
      throw ShapeError(op + "index " + value + " is out of range for size " + bound + note);
    case Fault::Kind::bad_label:
      throw ShapeError(op + "label " + value + " is out of range for " + bound + " classes" + note);
    case Fault::Kind::failed_check: throw Error(fault.op + note);
    default: throw Error(op + "integer division by zero" + note);
  }
}

}  // namespace devsel::detail
