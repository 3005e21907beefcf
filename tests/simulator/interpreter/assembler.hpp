#pragma once

#include "interpreter/layout.hpp"
#include "interpreter/program.hpp"
#include "ptx/module.hpp"

namespace devsel::sim {

/// Decodes a kernel. Anything in it that the simulator lacks is diagnosed here, by name, whether or
/// not a thread would reach it.
Program assemble(const Module& module, const Function& kernel,
                 const VariableResolver& resolve_variable);

}  // namespace devsel::sim
