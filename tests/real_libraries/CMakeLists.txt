# devsel's declarations and descriptors, put to NVIDIA's own headers and libraries. No GPU is needed.

if(NOT DEVSEL_CUDNN_INCLUDE_DIR OR NOT DEVSEL_CUDNN_LIBRARY)
  return()
endif()

devsel_add_test_folder(archive real_libraries)
if(NOT archive)
  return()
endif()
target_include_directories(${archive} SYSTEM PRIVATE
  ${CUDAToolkit_INCLUDE_DIRS} ${DEVSEL_CUDNN_INCLUDE_DIR})
target_compile_definitions(${archive} PRIVATE DEVSEL_CUDNN_LIBRARY="${DEVSEL_CUDNN_LIBRARY}")
devsel_link_program(real_library_tests ${archive} test_support)
add_test(NAME "libraries: the real cuDNN and cuBLASLt take our descriptors" COMMAND real_library_tests)
