# Defines devsel::devsel and devsel::compiled over the headers in devsel_include_dir. An installed
# package runs this too, so that CUDA and zlib are chosen, and all code is compiled, by the project
# that uses them.

include(${CMAKE_CURRENT_LIST_DIR}/Units.cmake)

if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
  message(FATAL_ERROR "devsel: Microsoft's compiler lacks the vector types that the CPU kernels use. "
    "Use clang-cl, which comes with Visual Studio: configure with -T ClangCL")
endif()

# clang-cl takes Clang's own options after this prefix.
set(devsel_clang "")
if(MSVC)
  set(devsel_clang /clang:)
endif()

set(DEVSEL_CUDA AUTO CACHE STRING "Build the CUDA backend: AUTO (if nvcc is found), ON or OFF")
set_property(CACHE DEVSEL_CUDA PROPERTY STRINGS AUTO ON OFF)

find_package(ZLIB QUIET)
option(DEVSEL_WITH_ZLIB "Read gzip files" ${ZLIB_FOUND})

add_library(devsel_core INTERFACE)
target_compile_features(devsel_core INTERFACE cxx_std_20)
target_include_directories(devsel_core INTERFACE ${devsel_include_dir})
target_compile_definitions(devsel_core INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)
target_link_libraries(devsel_core INTERFACE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS}
  $<$<PLATFORM_ID:Darwin>:iconv>)

# The one part of -ffast-math that Clang lets no pragma undo.
target_compile_options(devsel_core
  INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:${devsel_clang}-fno-finite-math-only>)

# An object file has room for too few functions without the first. simd/isa.hpp explains the second.
if(MINGW)
  target_compile_options(devsel_core
    INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wa,-mbig-obj,-muse-unaligned-vector-move>")
endif()

# A program exports devsel's singletons and exception types, so that its plugins share them.
set(devsel_exported_symbols *devsel_shared* _ZTIN6devsel*Error* _ZTIN6devsel*OutOfMemory*)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  foreach(pattern IN LISTS devsel_exported_symbols)
    target_link_options(devsel_core INTERFACE $<HOST_LINK:LINKER:--export-dynamic-symbol=${pattern}>)
  endforeach()
endif()

if(DEVSEL_WITH_ZLIB)
  find_package(ZLIB QUIET REQUIRED)
  target_compile_definitions(devsel_core INTERFACE DEVSEL_WITH_ZLIB)
  target_link_libraries(devsel_core INTERFACE ZLIB::ZLIB)
endif()

# A consumer's warning flags are meant for its own code.
if(NOT devsel_IS_TOP_LEVEL)
  set_target_properties(devsel_core PROPERTIES SYSTEM ON)
endif()

# Imported, so that a library which links it can be exported without devsel's inner targets.
add_library(devsel::devsel INTERFACE IMPORTED GLOBAL)
target_link_libraries(devsel::devsel INTERFACE devsel_core)

# Optimised in every build type, so that a Debug build of the user's own code still trains at speed.
# Full debug information would slow each of the user's links.
if(MSVC)
  set(devsel_inlining "/clang:-finline;")  # Debug's /Ob0 outlasts -O2.
endif()
set(DEVSEL_COMPILED_OPTIONS "-O2;${devsel_inlining}$<$<CONFIG:Debug,RelWithDebInfo>:${devsel_clang}-g1>"
  CACHE STRING "Compiler options for the library behind devsel::compiled, after the build's own")

devsel_write_units(*-inl.hpp cpp devsel_units)
add_library(devsel_library STATIC EXCLUDE_FROM_ALL ${devsel_units})
target_link_libraries(devsel_library PUBLIC devsel_core)
target_compile_definitions(devsel_library PUBLIC DEVSEL_COMPILED)
target_compile_options(devsel_library PRIVATE
  ${DEVSEL_COMPILED_OPTIONS} ${devsel_clang}-fno-fast-math $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
set_target_properties(devsel_library PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(devsel::compiled INTERFACE IMPORTED GLOBAL)
target_link_libraries(devsel::compiled INTERFACE devsel_library devsel::devsel)
target_precompile_headers(devsel::compiled
  INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:<devsel/device.hpp$<ANGLE-R>>")

include(${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
devsel_find_cuda(devsel_has_cuda)
set(DEVSEL_HAS_CUDA ${devsel_has_cuda} CACHE INTERNAL "Whether devsel::devsel has the CUDA backend")

function(devsel_add_cuda_backend)
  devsel_write_units(cuda.cuh cu units)
  devsel_write_unit(backend.cu backend/cuda/backend.cuh)

  add_library(devsel_cuda STATIC EXCLUDE_FROM_ALL)
  target_include_directories(devsel_cuda PRIVATE ${devsel_include_dir})
  # Without the second, Thrust compiles each scan once more, for 32-bit sizes.
  target_compile_definitions(devsel_cuda PRIVATE DEVSEL_WITH_CUDA THRUST_FORCE_64_BIT_OFFSET_TYPE)
  # Each shared library has a CUDA runtime of its own, which can launch only its own kernels.
  set_target_properties(devsel_cuda PROPERTIES DEVSEL_NVCC_OPTIONS -Xcompiler=-fvisibility=hidden,-fno-fast-math)
  devsel_cuda_sources(devsel_cuda ${units})

  # Static, so that a program starts where CUDA is absent. devsel's tests name another runtime.
  set(runtime $<TARGET_PROPERTY:DEVSEL_CUDA_RUNTIME>)
  target_link_libraries(devsel_cuda
    INTERFACE $<LINK_ONLY:$<IF:$<BOOL:${runtime}>,${runtime},CUDA::cudart_static>>)

  target_compile_definitions(devsel_core INTERFACE DEVSEL_WITH_CUDA)
  target_link_libraries(devsel_core INTERFACE devsel_cuda)
  target_link_libraries(devsel::devsel INTERFACE CUDA::toolkit)
  # So that cuBLAS is found where the toolkit is not on the loader's path.
  target_link_options(devsel::devsel
    INTERFACE $<HOST_LINK:LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}>)
endfunction()
