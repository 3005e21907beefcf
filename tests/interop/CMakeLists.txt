# The library that the Python tests here load. ./dev interop builds it and runs them, and
# the GPU bundle holds both.

add_library(interop_bridge MODULE bridge.cpp)
target_include_directories(interop_bridge SYSTEM PRIVATE ${DEVSEL_DLPACK_INCLUDE})
target_link_libraries(interop_bridge PRIVATE devsel_library devsel::devsel devsel_warnings)

# fine_tune.py runs this.
add_executable(fine_tune fine_tune.cpp)
target_link_libraries(fine_tune PRIVATE devsel_library devsel::devsel devsel_warnings)
