#pragma once

// Clustering: k-means, on either device.

#include <devsel/device.hpp>

#include <devsel/cluster/kmeans.hpp>
