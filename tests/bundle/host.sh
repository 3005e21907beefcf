# shellcheck shell=bash disable=SC2034,SC2154
# The steps of `setup`, which find out what this machine has.

device=cpu
gpu_memory_gib=0
cuda_major=
wheel_libraries=
wheel_cudnn=
environment=() tool=()
pytorch=absent # Or cpu or cuda, by its build.
python=${PYTHON:-python3}

# Only devsel's programs get this path, since PyTorch must not meet the bundle's libraries.
library_path=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

is_simulated() { [[ -d $here/simulator ]]; }
has_gpu() { [[ $device != cpu ]]; }
has_programs() { [[ -x $work/bin/device_info ]]; }

what_ran_it() {
  if ! has_gpu; then
    echo "the CPU alone"
  elif is_simulated; then
    echo "the CUDA simulator, not on a GPU"
  else
    echo "$gpu_name"
  fi
}

# command_for PROGRAM ARGUMENT...: sets `command`. A step may first set the arrays `environment` and
# `tool`, as locals.
command_for() {
  command=(env "LD_LIBRARY_PATH=$library_path" "DEVSEL_TEST_DIR=$work/tests"
    "DEVSEL_TEST_DEVICE=$device" "${environment[@]}" "${tool[@]}")
  if is_simulated; then command+=("$here/simulator/run" "$here/simulator"); fi
  command+=("$work/bin/$1" "${@:2}")
}

# Each program holds the same CUDA backend, so together they pack into a fraction of their size.
step_unpack() {
  # shellcheck disable=SC2016
  attempt true bash -o pipefail -c \
    'LD_LIBRARY_PATH=$1/lib "$1/lib/xz" -dc "$1"/{programs,data}.tar.xz | tar -xif - -C "$2"' \
    unpack "$here" "$work"
}

step_device_info() {
  local command
  command_for device_info
  attempt lists_devices "${command[@]}" || return

  if [[ $(<"$log") =~ Using\ device:\ (cuda:[0-9]+) ]]; then
    device=${BASH_REMATCH[1]}
    gpu_name=$(sed -En "s/^$device +(.*), compute capability.*/\1/p" "$log")
    gpu_memory_gib=$(sed -En "s/^$device .*, ([0-9]+)[.0-9]* GiB.*/\1/p" "$log")
    cuda_major=$(sed -En 's/^CUDA .*runtime ([0-9]+).*/\1/p' "$log")
  else
    note_failure GPU "none is usable, so what follows runs on the CPU alone"
    note_end_of "$log"
  fi
}

step_python() {
  supervise "$python" "$here/scripts/find_pytorch.py"
  pytorch=$(sed -n 's/^pytorch //p' "$log")
  pytorch=${pytorch:-absent}
  wheel_libraries=$(sed -n 's/^cublas //p' "$log" | paste -sd:)
  wheel_cudnn=$(sed -n 's/^cudnn //p' "$log" | paste -sd:)

  case $pytorch in
    absent) note "PyTorch: not found by $python; set PYTHON to an interpreter that has it" ;;
    cpu) note "PyTorch: $python has a build without CUDA" ;;
    cuda) note "PyTorch: $python has a build with CUDA" ;;
  esac
}

# Without cuBLAS every product would take the fallback kernel, and its times would mislead.
step_cublas() {
  has_gpu || { note_not_run "$step" "there is no GPU" && return; }

  local command
  if ! grep -q '^cuBLAS  */' "$work/logs/device_info.txt" && [[ -n $wheel_libraries ]]; then
    library_path+=:$wheel_libraries
  fi
  if ! grep -q '^cuDNN  */' "$work/logs/device_info.txt" && [[ -n $wheel_cudnn ]]; then
    library_path+=:$wheel_cudnn
  fi
  command_for device_info --device "$device"
  attempt has_cublas "${command[@]}"
  grep -q '^cuDNN  */' "$log" || note "cuDNN is missing, so convolutions take the built-in kernel"
}
