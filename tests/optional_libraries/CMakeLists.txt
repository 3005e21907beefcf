# Each header that needs another library, against that library. A file's name starts with its header's.

devsel_find_test_files(files optional_libraries)
set(libraries)
foreach(library IN LISTS devsel_optional_libraries)
  if(TARGET devsel::${library})
    list(APPEND libraries devsel::${library})
  else()
    list(FILTER files EXCLUDE REGEX "/${library}_[^/]*$")
    message(STATUS "devsel: the tests of ${library}.hpp are left out, as its option is off")
  endif()
endforeach()
if(NOT files)
  return()
endif()

devsel_add_test_unit(optional_library_archive ${files})
target_link_libraries(optional_library_archive PUBLIC devsel_library ${libraries})
target_compile_options(optional_library_archive PRIVATE ${DEVSEL_TEST_OPTIONS})
devsel_link_program(optional_library_tests optional_library_archive test_support)
add_test(NAME "cpu: optional libraries" COMMAND optional_library_tests ~[cuda])
set_tests_properties("cpu: optional libraries" PROPERTIES LABELS cpu)

if(DEVSEL_HAS_CUDA)
  devsel_link_simulated_program(optional_library_tests optional_library_archive test_support)
  devsel_add_simulated_test("optional libraries" optional_library_tests_simulated
    ENV DEVSEL_TEST_DEVICE=cuda:1)
endif()

if(TARGET transfer_learning)
  set(job transfer_learning tests/fixtures/images/backbone tests/fixtures/images/colors
    --epochs 12 --batch-size 8 --lr 0.05)
  set(learns "epoch 12: loss 0.[0-2][0-9]+, 4 of 4 right")
  devsel_check_program("transfer_learning learns colours" RUN ${job} --device cpu PRINTS "${learns}")
  if(DEVSEL_HAS_CUDA)
    devsel_check_program("transfer_learning learns colours" SIMULATED RUN ${job} --device cuda:1
      PRINTS "cuda:1.*${learns}")
  endif()
endif()
