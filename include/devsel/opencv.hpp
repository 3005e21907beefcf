#pragma once

// to_opencv and from_opencv, which share memory with a cv::Mat. This header needs OpenCV 4.

#include <devsel/device.hpp>

// First, so that OpenCV's own code keeps the program's floating-point options.
#include <opencv2/core.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/views/opencv.hpp>

#include <devsel/core/header_end.hpp>
