# A program of its own, since it has tensors in globals and replaces operator new.
#
#   [huge]  more than 2^31 elements, in 5 GB on the CPU
#   [vast]  the same where that takes 20 GB or more, or minutes; run only by name

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING)
  return()
endif()
devsel_add_test_folder(archive stress)
if(NOT archive)
  return()
endif()
devsel_link_program(stress_tests ${archive} test_support)

function(devsel_add_stress_test name tags)
  add_test(NAME "stress: ${name}" COMMAND stress_tests ${tags})
  set_tests_properties("stress: ${name}" PROPERTIES LABELS cpu)
endfunction()

devsel_add_stress_test("threads, loaders and globals" "[threads],[loaders],[globals]")

devsel_add_test_folder(outside_main stress/outside_main)
devsel_link_program(outside_main_tests ${outside_main} test_support)
add_test(NAME "stress: before main" COMMAND outside_main_tests [globals])
set_tests_properties("stress: before main" PROPERTIES LABELS cpu)

# A sanitizer has its own operator new, needs the address space, and restricts a forked child.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_definitions(${archive} PRIVATE DEVSEL_TEST_SANITIZED)
else()
  devsel_add_stress_test("fork" [fork])
  add_test(NAME "stress: exit in a forked child" COMMAND outside_main_tests [fork])
  set_tests_properties("stress: exit in a forked child" PROPERTIES LABELS cpu)
  devsel_add_stress_test("running out of memory" [memory])
  devsel_add_stress_test("more than 2^31 elements" [huge])
endif()

if(DEVSEL_HAS_CUDA)
  devsel_add_gpu_test(stress stress_tests "[threads],[loaders],[globals],[fork]")

  devsel_link_simulated_program(stress_tests ${archive} test_support)
  devsel_add_simulated_test("stress" stress_tests_simulated
    ENV DEVSEL_TEST_DEVICE=cuda:1 ARGS "[threads],[loaders],[globals],[fork]")

  # CUDA promises nothing here, but our own part must be in order: see registration.cuh.
  devsel_link_simulated_program(outside_main_tests ${outside_main} test_support)
  devsel_add_simulated_test("outside main" outside_main_tests_simulated
    ENV DEVSEL_TEST_DEVICE=cuda:1)
endif()
