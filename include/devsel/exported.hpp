#pragma once

// Runs and fine-tunes models that torch.export saved.

#include <devsel/device.hpp>

#include <devsel/core/exact_math_begin.hpp>

#include <devsel/graph/exported.hpp>
#include <devsel/graph/registry.hpp>

#include <devsel/core/exact_math_end.hpp>
