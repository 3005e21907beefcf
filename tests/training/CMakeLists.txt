# The examples' models on Fashion-MNIST.

devsel_add_test_folder(archive training)
if(NOT archive)
  return()
endif()
target_include_directories(${archive} PRIVATE ${PROJECT_SOURCE_DIR}/examples)
devsel_link_program(training_tests ${archive} test_support)
catch_discover_tests(training_tests TEST_PREFIX "cpu: " PROPERTIES LABELS cpu)
