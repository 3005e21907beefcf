# The tests that steer or question the simulator.

devsel_add_test_folder(archive scenarios)
if(NOT archive)
  return()
endif()
target_include_directories(${archive} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(${archive} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
devsel_link_simulated_program(scenario_tests ${archive} test_support)

devsel_add_simulated_test("status with every library hidden" scenario_tests_simulated
  ENV "DEVSEL_SIM_HIDE=cublas cublasLt cudnn nvml" ARGS [hidden-libraries])
devsel_add_simulated_test("cuBLAS in a Python environment" scenario_tests_simulated
  ENV DEVSEL_SIM_HIDE=cublas ARGS [cublas-off-the-path])

# Each scenario gets a process of its own, since devsel probes a GPU only once.
set_property(TARGET scenario_tests_simulated PROPERTY CROSSCOMPILING_EMULATOR ${clean_env} ${simulate})
catch_discover_tests(scenario_tests_simulated TEST_PREFIX "simulator: " PROPERTIES LABELS simulator)
set_property(TARGET scenario_tests_simulated
  PROPERTY CROSSCOMPILING_EMULATOR ${clean_env} DEVSEL_NO_CACHE=1 ${simulate})
catch_discover_tests(scenario_tests_simulated TEST_PREFIX "simulator, no cache: "
  TEST_SPEC "~[caching]~[.]" PROPERTIES LABELS simulator)
set_property(TARGET scenario_tests_simulated PROPERTY CROSSCOMPILING_EMULATOR)
