#pragma once

// No loss function synchronises with the device, in the forward or the backward pass. An element or
// a class whose weight is 0 has no effect, even if its loss is infinite.

#include <devsel/ops/loss/binary.hpp>
#include <devsel/ops/loss/cross_entropy.hpp>
#include <devsel/ops/loss/margin.hpp>
#include <devsel/ops/loss/regression.hpp>
