#pragma once

// load_image, ImageFolder and the transforms of images. This header needs libjpeg-turbo and libpng.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/image/folder.hpp>
#include <devsel/image/load.hpp>
#include <devsel/image/random_transforms.hpp>
#include <devsel/image/transforms.hpp>

#include <devsel/core/header_end.hpp>
