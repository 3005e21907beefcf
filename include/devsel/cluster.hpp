#pragma once

// Clustering: k-means, on either device.

#include <devsel/device.hpp>

#include <devsel/core/exact_math_begin.hpp>

#include <devsel/cluster/kmeans.hpp>

#include <devsel/core/exact_math_end.hpp>
