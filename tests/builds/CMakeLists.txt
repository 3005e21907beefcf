# Programs that are built as users build theirs: with flags of their own, or as plugins.

# clang-tidy looks for its settings above the unity file, which is in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE devsel::devsel devsel_warnings)
target_compile_options(plugin PRIVATE -O0)
set_target_properties(plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)

if(WIN32)
  add_executable(dlls dlls.cpp)
  target_link_libraries(dlls PRIVATE devsel_library devsel::devsel devsel_warnings)
  add_test(NAME "builds: DLLs are found, and stay loaded" COMMAND dlls $<TARGET_FILE:plugin>)

  add_executable(windows_first windows_first.cpp)
  target_compile_features(windows_first PRIVATE cxx_std_20)
  target_include_directories(windows_first PRIVATE ${devsel_include_dir})
  target_link_libraries(windows_first PRIVATE fmt::fmt)
  add_test(NAME "builds: windows.h may come first" COMMAND windows_first)
  return()
endif()

add_executable(fast_math fast_math.cpp)
target_link_libraries(fast_math PRIVATE devsel::devsel)
target_compile_options(fast_math PRIVATE -O1 -ffast-math -fno-rtti)
target_link_options(fast_math PRIVATE -ffast-math)
add_test(NAME "builds: -ffast-math and -fno-rtti change no result" COMMAND fast_math)

add_executable(plugin_host host.cpp)
target_link_libraries(plugin_host PRIVATE devsel::devsel devsel_warnings)
target_compile_options(plugin_host PRIVATE -O0)
set_target_properties(plugin_host PROPERTIES CXX_VISIBILITY_PRESET hidden)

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
