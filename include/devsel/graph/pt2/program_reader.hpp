#pragma once

#include <devsel/graph/program.hpp>
#include <devsel/graph/pt2/fields.hpp>

namespace devsel::detail::graph::pt2 {

/// Reads models/model.json. It throws one error that lists all that cannot be run.
Program read_program(const Json& model);

}  // namespace devsel::detail::graph::pt2

#if DEVSEL_HAS_DEFINITIONS
#include <devsel/graph/pt2/program_reader-inl.hpp>
#endif
