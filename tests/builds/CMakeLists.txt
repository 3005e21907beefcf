# Programs that are built as users build theirs: with flags of their own, or as plugins.

# clang-tidy looks for its settings above the unity file, which is in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)

add_executable(fast_math fast_math.cpp)
target_link_libraries(fast_math PRIVATE devsel::devsel)
target_compile_options(fast_math PRIVATE -O1 -ffast-math -fno-rtti)
target_link_options(fast_math PRIVATE -ffast-math)
add_test(NAME "builds: -ffast-math and -fno-rtti change no result" COMMAND fast_math)

add_executable(plugin_host host.cpp)
add_library(plugin MODULE plugin.cpp)
foreach(target plugin_host plugin)
  target_link_libraries(${target} PRIVATE devsel::devsel devsel_warnings)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden)
endforeach()

# GCC's unique symbols would keep the plugin loaded, whatever devsel did.
target_compile_options(plugin PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
add_test(NAME "builds: a plugin shares its host's state, and can be closed"
  COMMAND plugin_host $<TARGET_FILE:plugin>)

if(LINUX AND NOT CMAKE_CROSSCOMPILING)
  add_executable(real_time real_time.cpp)
  target_link_libraries(real_time PRIVATE devsel_library devsel::devsel devsel_warnings)
  target_compile_options(real_time PRIVATE -O0)
  add_test(NAME "builds: a frozen model makes no allocation, lock or system call" COMMAND real_time)
endif()
