// The one file that holds devsel's definitions, in a build without CMake.

#define DEVSEL_IMPLEMENTATION
#include <devsel/device.hpp>
