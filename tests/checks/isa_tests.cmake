# Runs the code for the instruction sets that this CPU would not choose, or does not have.

# Under sanitizers it would only repeat host_tests, slowly.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

# The kernels that spell out their vector width. A macro changes them, so they get a header-only
# program of their own.
set(sources backend/cpu/gemm_test.cpp cluster/cpu/point_block_test.cpp
  ops/convolution/cpu/convolution_kernel_test.cpp)
list(FILTER sources INCLUDE REGEX "${DEVSEL_TEST_FILTER}.*")
if(sources)
  devsel_add_test_unit(wide_tests_objects ${sources})
  target_compile_definitions(wide_tests_objects PRIVATE DEVSEL_EMULATE_ISAS)
  devsel_link_program(wide_tests wide_tests_objects)
  add_test(NAME "isa: the wide kernels, emulated" COMMAND wide_tests)
  set_tests_properties("isa: the wide kernels, emulated" PROPERTIES LABELS "isa;wide")
endif()

# The ops' plain loops are compiled for each instruction set, and other tests run only the best.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64|AMD64")
  foreach(isa baseline avx2)
    add_test(NAME "isa: op tables with ${isa}" COMMAND device_tests [table]~[cuda],[isa])
    set_tests_properties("isa: op tables with ${isa}" PROPERTIES LABELS isa
      ENVIRONMENT DEVSEL_ISA=${isa} SKIP_REGULAR_EXPRESSION "this CPU does not support")
  endforeach()
endif()
