#pragma once

// Clustering: k-means, on either device.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/cluster/kmeans.hpp>

#include <devsel/core/header_end.hpp>
