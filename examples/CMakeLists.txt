set_directory_properties(PROPERTIES LABELS examples)

set(programs device_info matmul linear classify)
foreach(program IN LISTS programs)
  devsel_add_program(${program} ${program}.cpp)
endforeach()

if(DEVSEL_HAS_CUDA)
  devsel_add_program(custom_kernel custom_kernel.cu)
  list(APPEND programs custom_kernel)
endif()

devsel_add_program(pretrained pretrained/main.cpp)
devsel_add_program(run_exported run_exported.cpp)
devsel_add_program(train train/main.cpp)
devsel_add_program(generate generate/main.cpp)
devsel_add_program(kmeans kmeans/main.cpp)
devsel_add_program(tabular tabular/main.cpp)
foreach(library parquet xgboost)
  if(TARGET devsel::${library})
    string(TOUPPER HAS_${library} macro)
    target_link_libraries(tabular_objects PUBLIC devsel::${library})
    set_property(SOURCE tabular/main.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${macro})
  endif()
endforeach()

if(TARGET devsel::image)
  devsel_add_program(transfer_learning transfer_learning.cpp)
  target_link_libraries(transfer_learning_objects PUBLIC devsel::image)
endif()

set(ports unet gpt lstm)
foreach(port IN LISTS ports)
  devsel_add_program(${port} ports/${port}.cpp)
endforeach()

if(MPI_FOUND)
  devsel_add_program(data_parallel data_parallel.cpp)
  target_link_libraries(data_parallel_objects PUBLIC MPI::MPI_CXX)
endif()

if(NOT DEVSEL_BUILD_TESTS)
  return()
endif()

# devsel_check_program(name [SIMULATED] RUN program argument... [ENVIRONMENT name=value...] ...)
# adds a test that runs from the project's root. check.cmake describes the other keywords.
function(devsel_check_program name)
  cmake_parse_arguments(PARSE_ARGV 1 check SIMULATED "STATUS;PRINTS;LOGS;OMITS;INPUT"
    "RUN;JSON;ENVIRONMENT")
  list(POP_FRONT check_RUN program)
  set(label cpu)
  if(check_SIMULATED)
    set(label simulator)
    string(APPEND program _simulated)
  endif()
  if(TARGET ${program})
    set(program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${program}>)
  endif()

  add_test(NAME "${label}: ${name}"
    COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${program};${check_RUN}" "-DSTATUS=${check_STATUS}"
      "-DPRINTS=${check_PRINTS}" "-DOMITS=${check_OMITS}" "-DJSON=${check_JSON}"
      "-DLOGS=${check_LOGS}" "-DINPUT=${check_INPUT}"
      -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("${label}: ${name}" PROPERTIES
    LABELS ${label} ENVIRONMENT "DEVSEL_DEVICE=auto;${check_ENVIRONMENT}")
endfunction()

foreach(program IN LISTS programs)
  devsel_check_program("${program} has help" RUN ${program} --help PRINTS "Usage: .*--device NAME")
  devsel_check_program("${program} rejects an unknown option" RUN ${program} --fast
    STATUS 2 PRINTS "unknown option --fast")
  devsel_check_program("${program} rejects an unknown device" RUN ${program} --device tpu
    STATUS 1 PRINTS "invalid device .tpu.")
  devsel_check_program("${program} falls back to the CPU" RUN ${program}
    ENVIRONMENT CUDA_VISIBLE_DEVICES=-1 PRINTS "Using device: cpu")
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    devsel_check_program("${program} starts with no CUDA library"
      RUN ${CMAKE_READELF} -d $<TARGET_FILE:${program}> PRINTS NEEDED OMITS "lib(cuda|cublas|nvidia)")
  endif()
endforeach()

devsel_check_program("a value must be there" RUN matmul --size STATUS 2 PRINTS "needs a value")
devsel_check_program("a number must parse" RUN matmul --size=8k STATUS 2 PRINTS "a whole number")
devsel_check_program("a number must be in range" RUN matmul --size 0 STATUS 2 PRINTS "at least 1")
devsel_check_program("a stray word is rejected" RUN matmul cuda STATUS 2 PRINTS "unexpected")
devsel_check_program("an explicit GPU is never swapped for the CPU" RUN linear --device cuda
  ENVIRONMENT CUDA_VISIBLE_DEVICES=-1 STATUS 1 PRINTS "CUDA is unavailable")

devsel_check_program("device_info gives the reason" RUN device_info --watch
  ENVIRONMENT CUDA_VISIBLE_DEVICES=-1 PRINTS "thread.*CUDA is unavailable: .*no GPU to watch")
devsel_check_program("device_info writes JSON" RUN device_info --json
  ENVIRONMENT DEVSEL_NUM_THREADS=3 JSON cpu threads PRINTS "^3$")
devsel_check_program("device_info names the launcher" RUN device_info
  ENVIRONMENT RANK=5 WORLD_SIZE=8 LOCAL_RANK=1 PRINTS "job +torchrun, rank 5 of 8, local rank 1")
devsel_check_program("device_info gives the launcher in JSON" RUN device_info --json
  ENVIRONMENT RANK=5 WORLD_SIZE=8 LOCAL_RANK=1 JSON launcher rank PRINTS "^5$")

set(logits --logits tests/fixtures/logits.safetensors)
set(within_1e_4 "logits: (0.0e.00|[0-9.]+e-(0[5-9]|[1-9][0-9])) over")
devsel_check_program("classify agrees with PyTorch" RUN classify --device cpu ${logits}
  PRINTS "8603 of 10000 right.*${within_1e_4} 256")
devsel_check_program("classify names the package that it lacks" RUN classify --data docs
  STATUS 1 PRINTS "dataset-fashion-mnist")

# Each device must give the same answers.
set(devices cpu)
if(DEVSEL_HAS_CUDA)
  list(APPEND devices cuda:0 cuda:1)
endif()

foreach(device IN LISTS devices)
  set(where)
  set(gpu_answers "need a GPU")
  if(NOT device STREQUAL "cpu")
    set(where SIMULATED)
    set(gpu_answers "1., +3., +5., +7., +9., 11.., device='${device}'.*1., +5., 14., 30., 55., 91")
  endif()

  devsel_check_program("matmul on ${device}" ${where} RUN matmul --device ${device} --size 16
    PRINTS "device: ${device}.*22., 28.*49., 64.*16 x 16 float32: [0-9.]+ ms")
  devsel_check_program("linear on ${device}" ${where} RUN linear --device ${device}
    PRINTS "device: ${device}.*in_features=2, out_features=1.* = tensor..0.7698")
  devsel_check_program("classify on ${device}" ${where}
    RUN classify --device ${device} --limit 130 ${logits}
    PRINTS "device: ${device}.115 of 130 right.*${within_1e_4} 130")
  if(DEVSEL_HAS_CUDA)
    devsel_check_program("custom_kernel on ${device}" ${where} RUN custom_kernel --device ${device}
      PRINTS "device: ${device}.*1., +4., +9., 16., 25., 36.*${gpu_answers}")
  endif()
endforeach()

if(DEVSEL_HAS_CUDA)
  devsel_check_program("the placement log shows each copy and op" SIMULATED
    RUN linear --device cuda:1 ENVIRONMENT DEVSEL_LOG=placement
    LOGS "devsel: copy cpu -> cuda:1: .2., 8 bytes.*devsel: linear on cuda:1: .1, 1., 4 bytes")
  devsel_check_program("device_info lists each GPU in JSON" SIMULATED RUN device_info --json
    JSON gpus 1 compute_capability PRINTS "^9.0$")
  devsel_check_program("device_info watches each GPU" SIMULATED
    RUN device_info --watch --count 2 --interval 1 ENVIRONMENT DEVSEL_SIM_UTILIZATION=42
    PRINTS "cuda:0 +memory .* 42%.cuda:1 +memory .* 42%.cuda:0 +memory")
  devsel_check_program("device_info reports NVML as absent" SIMULATED
    RUN device_info --watch --count 1 --device cuda:1 ENVIRONMENT DEVSEL_SIM_NVML=0
    PRINTS "cuda:1 +memory .* utilisation absent" OMITS "cuda:0 +memory")
endif()

add_subdirectory(generate)
add_subdirectory(ports)
add_subdirectory(pretrained)
add_subdirectory(train)
add_subdirectory(kmeans)
add_subdirectory(tabular)
