# What every project here does once it has devsel.

foreach(target devsel compiled)
  add_executable(app_${target} ${CMAKE_CURRENT_LIST_DIR}/app.cpp)
  target_link_libraries(app_${target} PRIVATE devsel::${target})
  install(TARGETS app_${target})

  if(DEVSEL_HAS_CUDA)
    devsel_cuda_sources(app_${target} ${CMAKE_CURRENT_LIST_DIR}/own_kernel.cu)
  endif()
endforeach()

# So that any test of devsel's own would show.
enable_testing()
