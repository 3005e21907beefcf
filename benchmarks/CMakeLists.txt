set_directory_properties(PROPERTIES LABELS benchmarks)

devsel_add_program(report report.cpp)
target_include_directories(report_objects PRIVATE ${PROJECT_SOURCE_DIR}/examples)

if(DEVSEL_BUILD_TESTS)
  devsel_check_program("report gives the CPU's figures and the reason" RUN report --smoke
    ENVIRONMENT CUDA_VISIBLE_DEVICES=-1
    PRINTS "CUDA is unavailable.*matmul.*FLOP.*loader" OMITS "cuda:|speed-up|pinned")
  devsel_check_program("report writes JSON" RUN report --smoke --device cpu --json -
    JSON series 0 points 0 measurements 0 device PRINTS "^cpu$")
  devsel_check_program("report says what it cannot write" RUN report --smoke --svg absent/a.svg
    STATUS 1 PRINTS "cannot write .absent/a.svg")
  devsel_check_program("report measures only what is asked" RUN report --smoke --only loader,matmul
    PRINTS "loader.*matmul" OMITS "linear|gelu")
  devsel_check_program("report names a group that it lacks" RUN report --only matmul,gemm
    STATUS 2 PRINTS "no group .gemm")

  if(DEVSEL_HAS_CUDA)
    devsel_check_program("report compares each GPU with the CPU" SIMULATED RUN report --smoke
      PRINTS "with transfers.*cuda:0.*cuda:1.*upload, pinned.*download, pinned.*loader")
  endif()
endif()

devsel_add_program(op_report op_report.cpp)
target_include_directories(op_report_objects PRIVATE ${PROJECT_SOURCE_DIR}/examples)
foreach(target op_report op_report_objects op_report_simulated)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

add_executable(time_file EXCLUDE_FROM_ALL files/time_file.cpp)
target_link_libraries(time_file PRIVATE devsel_library devsel::devsel devsel_warnings)

add_subdirectory(peers EXCLUDE_FROM_ALL)

if(TARGET devsel::image)
  add_executable(load_images EXCLUDE_FROM_ALL images/load.cpp)
  target_link_libraries(load_images PRIVATE devsel_library devsel::devsel devsel::image devsel_warnings)
endif()
