# The tests of the ports.

foreach(port IN LISTS ports)
  set(compare python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/follow_twin.py --tiny)
  devsel_check_program("${port} follows its twin"
    RUN ${compare} $<TARGET_FILE:${port}> --emulator ${CMAKE_CROSSCOMPILING_EMULATOR}
    PRINTS "in 8 steps")
  if(DEVSEL_HAS_CUDA)
    add_test(NAME "simulator: ${port} follows its twin"
      COMMAND ${compare} $<TARGET_FILE:${port}_simulated> --device cuda:1)
    set_tests_properties("simulator: ${port} follows its twin" PROPERTIES LABELS simulator
      ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/simulator)
  endif()
endforeach()
