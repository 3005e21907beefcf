# The CUDA simulator: see docs/simulator.md. It is test equipment, and is never installed.

find_package(Threads REQUIRED)

# clang-tidy looks for its settings above the unity files, which are in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)

# Adds a library that the loader takes for NVIDIA's lib<name>.so.<major>.
function(devsel_add_stand_in target name major exported)
  add_library(${target} SHARED ${ARGN})

  # Programs ask for each symbol at a version named after the library. NVML has no versions.
  if(NOT name STREQUAL "nvidia-ml")
    set(symbol_version lib${name}.so.${major})
  endif()
  configure_file(exports.map.in ${name}.map @ONLY)

  # With the version in the suffix there is no link named lib<name>.so for a linker to stumble on.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    SUFFIX .so.${major}
    LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/simulator>
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN
    CXX_VISIBILITY_PRESET default
    VISIBILITY_INLINES_HIDDEN ON
    LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)

  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(${target} PRIVATE devsel_warnings Threads::Threads)

  # An interpreter that is not optimised makes every test slow, and the host must not fuse
  # operations that the PTX keeps apart.
  target_compile_options(${target} PRIVATE
    -O2 -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${name}.map
    LINKER:-Bsymbolic-functions
    LINKER:-z,nodelete)
endfunction()

file(GLOB runtime_sources CONFIGURE_DEPENDS
  control.cpp cudart/*.cpp instructions/*.cpp interpreter/*.cpp
  machine/*.cpp memory/*.cpp ptx/*.cpp)

devsel_add_stand_in(devsel_sim_cudart cudart ${CUDAToolkit_VERSION_MAJOR}
  "cuda*; __cuda*; _ZN6devsel3sim*; _ZNK6devsel3sim*; _ZT[IS]N6devsel3sim*;" ${runtime_sources})
set_target_properties(devsel_sim_cudart PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)

devsel_add_stand_in(devsel_sim_cublas cublas ${CUDAToolkit_VERSION_MAJOR} "cublas*;"
  cublas/gemm.cpp cublas/handle.cpp)
target_link_libraries(devsel_sim_cublas PRIVATE devsel_sim_cudart)

devsel_add_stand_in(devsel_sim_cublas_lt cublasLt ${CUDAToolkit_VERSION_MAJOR} "cublasLt*;"
  cublas_lt/matmul.cpp)
target_link_libraries(devsel_sim_cublas_lt PRIVATE devsel_sim_cudart)

devsel_add_stand_in(devsel_sim_nvml nvidia-ml 1 "nvml*;" nvml/nvml.cpp)
target_link_libraries(devsel_sim_nvml PRIVATE devsel_sim_cudart)

add_custom_target(devsel_simulator DEPENDS
  devsel_sim_cudart devsel_sim_cublas devsel_sim_cublas_lt devsel_sim_nvml)

# cuDNN is not part of the toolkit. Without its header there is no stand-in, and `run` hides it.
if(DEVSEL_CUDNN_INCLUDE_DIR)
  file(GLOB cudnn_sources CONFIGURE_DEPENDS cudnn/*.cpp)
  devsel_add_stand_in(devsel_sim_cudnn cudnn_cnn 9 "cudnn*;" ${cudnn_sources})
  target_include_directories(devsel_sim_cudnn SYSTEM PRIVATE ${DEVSEL_CUDNN_INCLUDE_DIR})
  target_link_libraries(devsel_sim_cudnn PRIVATE devsel_sim_cudart)
  set_target_properties(devsel_sim_cudnn PROPERTIES UNITY_BUILD ON)
  add_dependencies(devsel_simulator devsel_sim_cudnn)
endif()

add_subdirectory(tests)
