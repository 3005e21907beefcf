# tools/devsel_gdb.py, under gdb.

if(NOT LINUX OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_program(DEVSEL_GDB gdb)
if(NOT DEVSEL_GDB)
  message(STATUS "devsel: the test of the gdb printers is left out, as gdb was not found")
  return()
endif()

add_executable(debugged_values values.cpp)
target_link_libraries(debugged_values PRIVATE devsel_library devsel::devsel devsel_warnings)
target_compile_options(debugged_values PRIVATE -O0 -g)

string(JOIN "\n" expected
  "weights = float32 .2, 2. on cpu, requires grad: ..1, 2.5., .3, 4.."
  "view = float32 .1, 2. on cpu, requires grad: ..2.5, 4.."
  "counts = int64 .100. on cpu: .0, 1, 2, ..., 97, 98, 99."
  "narrow = bfloat16 .2. on cpu: .1, 2.5."
  "flag = bool .. on cpu: true"
  "planned = float32 .2, 3. on meta"
  "none = undefined tensor"
  "reference = [^\n]*int64 .100. on cpu[^\n]*"
  "device = cuda:1"
  "shape = .2, 3.")
devsel_check_program("gdb prints tensors, devices and shapes"
  RUN ${DEVSEL_GDB} --batch -nx -x tools/devsel_gdb.py -ex run -ex "frame function main"
    -ex "info locals" $<TARGET_FILE:debugged_values>
  PRINTS "${expected}")
