# Models that PyTorch exported, with its answers. zoo/ops and zoo/small_models.py make them.

devsel_add_program(check_exported check.cpp)
devsel_add_program(exported_table table.cpp)
foreach(program check_exported exported_table)
  target_include_directories(${program}_objects PRIVATE ${PROJECT_SOURCE_DIR}/examples)
endforeach()

set(fixtures tests/fixtures/exported)
set(devices cpu)
if(DEVSEL_HAS_CUDA)
  list(APPEND devices cuda:1)
endif()

foreach(device IN LISTS devices)
  set(where)
  set(comparison)
  if(NOT device STREQUAL "cpu")
    set(where SIMULATED)
    set(comparison ".*${device} agrees with the CPU")
  endif()

  foreach(folder ops models)
    devsel_check_program("exported ${folder} agree with PyTorch on ${device}" ${where}
      RUN check_exported ${fixtures}/${folder} --device ${device} PRINTS "agree on ${device}")
  endforeach()
  devsel_check_program("frozen models agree with PyTorch on ${device}" ${where}
    RUN check_exported ${fixtures}/models --frozen --device ${device} PRINTS "3 of 4 models agree")
  devsel_check_program("run_exported on ${device}" ${where}
    RUN run_exported ${fixtures}/models/decomposed_encoder.pt2 --device ${device}
    PRINTS "device: ${device}.*aten.bmm.default.*float32 .2, 10, 8.* ms ${comparison}")
endforeach()

devsel_check_program("the fixtures call every row of the op tables"
  RUN exported_table ${fixtures}/ops PRINTS "every row is called")
devsel_check_program("a row that no model calls is named" RUN exported_table ${fixtures}/models
  STATUS 1 PRINTS "cummax self dim")

foreach(part output grad buffer)
  devsel_check_program("check_exported notices a wrong ${part}"
    RUN check_exported ${fixtures}/models --device cpu --spoil ${part}
    STATUS 1 PRINTS "[1-9] differ from PyTorch, and 0 cannot run")
endforeach()
