#pragma once

// Boosted trees and random forests, which XGBoost trains on tensors. This header needs XGBoost 3.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/trees/booster.hpp>
#include <devsel/trees/selection.hpp>

#include <devsel/core/header_end.hpp>
