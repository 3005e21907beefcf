#pragma once

// Runs and fine-tunes models that torch.export saved.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/graph/exported.hpp>
#include <devsel/graph/registry.hpp>

#include <devsel/core/header_end.hpp>
