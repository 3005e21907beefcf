#pragma once

// Plans a model for fast inference that needs no allocation.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/freeze/frozen.hpp>

#include <devsel/core/header_end.hpp>
