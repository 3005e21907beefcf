# The library that replay.py loads. ./dev opinfo builds it and runs that.

file(GLOB families CONFIGURE_DEPENDS table/*.cpp)
add_library(opinfo_bridge MODULE arguments.cpp bridge.cpp ${families})
target_link_libraries(opinfo_bridge PRIVATE devsel_library devsel::devsel devsel_warnings)

# The kernels are in the compiled library, so optimising the table would only slow its build.
target_compile_options(opinfo_bridge PRIVATE -O0)
set_target_properties(opinfo_bridge PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
