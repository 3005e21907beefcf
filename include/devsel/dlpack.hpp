#pragma once

// to_dlpack and from_dlpack, which share tensors with other libraries without copying. This header
// needs DLPack's own header, <dlpack/dlpack.h>, at version 1.x.

#include <devsel/device.hpp>

#include <devsel/core/header_begin.hpp>

#include <devsel/io/dlpack/export.hpp>
#include <devsel/io/dlpack/import.hpp>

#include <devsel/core/header_end.hpp>
