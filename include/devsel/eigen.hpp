#pragma once

// to_eigen, from_eigen and borrow, which share memory with Eigen's matrices. This header needs
// Eigen 3.4.

#include <devsel/device.hpp>

// First, so that Eigen's own code keeps the program's floating-point options.
#include <Eigen/Core>

#include <devsel/core/header_begin.hpp>

#include <devsel/views/eigen.hpp>

#include <devsel/core/header_end.hpp>
