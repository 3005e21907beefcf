#pragma once

// Plans a model for fast inference that needs no allocation.

#include <devsel/device.hpp>

#include <devsel/core/exact_math_begin.hpp>

#include <devsel/freeze/frozen.hpp>

#include <devsel/core/exact_math_end.hpp>
