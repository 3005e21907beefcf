# A program of its own, since it has tensors in globals and replaces operator new.
#
#   [huge]  more than 2^31 elements, in 5 GB on the CPU
#   [vast]  the same where that takes 20 GB or more, or minutes; run only by name

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING)
  return()
endif()
devsel_add_test_folders(stress_archives stress)
if(NOT stress_archives)
  return()
endif()
devsel_link_program(stress_tests devsel::devsel ${stress_archives} test_support)

function(devsel_add_stress_test name tags)
  add_test(NAME "stress: ${name}" COMMAND stress_tests ${tags})
  set_tests_properties("stress: ${name}" PROPERTIES LABELS cpu)
endfunction()

devsel_add_stress_test("threads, loaders and globals" "[threads],[loaders],[globals]")

devsel_add_test_folders(outside_main_archives outside_main)
devsel_link_program(outside_main_tests devsel::devsel ${outside_main_archives} test_support)
add_test(NAME "stress: before main" COMMAND outside_main_tests [globals])
set_tests_properties("stress: before main" PROPERTIES LABELS cpu)

# A sanitizer has its own operator new, needs the address space, and restricts a forked child.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_definitions(${stress_archives} PRIVATE DEVSEL_TEST_SANITIZED)
else()
  devsel_add_stress_test("fork" [fork])
  add_test(NAME "stress: exit in a forked child" COMMAND outside_main_tests [fork])
  set_tests_properties("stress: exit in a forked child" PROPERTIES LABELS cpu)
  devsel_add_stress_test("running out of memory" [memory])
  devsel_add_stress_test("more than 2^31 elements" [huge])
endif()

if(DEVSEL_HAS_CUDA)
  add_test(NAME "gpu: stress"
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on_gpu.sh $<TARGET_FILE:has_gpu> $<TARGET_FILE:stress_tests>
      "[threads],[loaders],[globals],[fork]")
  set_tests_properties("gpu: stress" PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)

  devsel_link_simulated_program(stress_tests ${stress_archives} test_support)
  devsel_add_simulated_test("stress" stress_tests_simulated
    ENV DEVSEL_TEST_DEVICE=cuda:1 ARGS "[threads],[loaders],[globals],[fork]")

  # CUDA promises nothing here, but our own part must be in order: see cuda/registration.cuh.
  devsel_link_simulated_program(outside_main_tests ${outside_main_archives} test_support)
  devsel_add_simulated_test("outside main" outside_main_tests_simulated
    ENV DEVSEL_TEST_DEVICE=cuda:1)
endif()
