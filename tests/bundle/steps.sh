# shellcheck shell=bash disable=SC2034,SC2154
# The steps that plan.txt lists under `tests`, `sanitize` and `bench`.

# program CHECK PROGRAM ARGUMENT...
program() {
  local command
  command_for "${@:2}"
  attempt "$1" "${command[@]}"
}

# needs REASON CONDITION...: if the condition fails, says why the step is not run.
needs() {
  "${@:2}" && return
  note_not_run "$step" "$1"
  return 1
}

needs_gpu() { needs "there is no GPU" has_gpu; }
needs_pytorch() { needs "PyTorch is not installed" test "$pytorch" != absent; }

# The main job

step_matmul() {
  local size=2048
  if is_simulated; then size=32; fi
  program matmul_is_right matmul --device "$device" --size $size
}

step_linear() { program linear_is_right linear --device "$device"; }

step_classify() {
  local right=8603 images=10000
  if is_simulated; then right=115 images=130; fi
  program "classifies $right $images" classify --device "$device" --data "$work/fashion-mnist" --limit $images \
    --weights "$work/tests/fixtures/mlp.safetensors" \
    --logits "$work/tests/fixtures/logits.safetensors"
}

# train MODEL EPOCHS PERCENT ARGUMENT...
train() {
  program "learns $2 $3" train --device "$device" --data "$work/fashion-mnist" --model "$1" --epochs "$2" "${@:4}"
}

# The bars leave a few points for another device's rounding, which steers training elsewhere.
step_train_mlp() {
  if is_simulated; then train mlp 2 50 --limit 256 --batch-size 32; else train mlp 5 85; fi
}

step_train_cnn() {
  if is_simulated; then train cnn 2 25 --limit 48 --batch-size 4; else train cnn 1 84; fi
}

# The tests

step_libraries() {
  needs_gpu && program tests_pass device_tests '[libraries]'
}

step_device_tests() {
  local filter=()
  has_gpu || filter=('~[cuda]')
  program tests_pass device_tests "${filter[@]}"
}

step_custom_kernel() {
  needs_gpu && program custom_kernel_is_right custom_kernel --device "$device"
}

step_stress() {
  needs_gpu && program tests_pass stress_tests '[threads],[loaders],[globals],[fork]'
}

# large_tensors TAG GIB
large_tensors() {
  needs_gpu || return
  if is_simulated; then
    note "$step: the simulator takes 2^16 elements in place of 2^32"
    local environment=(DEVSEL_TEST_EDGE_BITS=16)
  else
    needs "it takes a GPU with $2 GiB" test "${gpu_memory_gib:-0}" -ge "$2" || return
  fi
  program tests_pass stress_tests "$1"
}

step_huge() { large_tensors '[huge]' 14; }
step_vast() { large_tensors '[vast]' 44; }

step_dlpack() {
  local bridge=$work/bin/libinterop_bridge.so
  needs "this bundle has no DLPack bridge" test -e "$bridge" && needs_pytorch || return
  if ! has_gpu || [[ $pytorch != cuda ]]; then note "$step: only its tests on the CPU can run"; fi

  local fmt=("$here"/lib/libfmt.so*)
  attempt dlpack_tests_pass env "DEVSEL_BRIDGE=$bridge" "LD_PRELOAD=${fmt[0]}" \
    "$python" -B -m unittest discover --verbose -s "$work/tests/interop" -p 'test_dlpack*.py'
}

# The sanitizers

# sanitize TOOL CHECK PROGRAM ARGUMENT...
sanitize() {
  needs_gpu || return
  if is_simulated; then
    note "$step: compute-sanitizer cannot run here, so the simulator's own checks take its place"
    program tests_pass "${@:3}"
  elif command -v compute-sanitizer >/dev/null; then
    # Some tests make CUDA calls fail on purpose.
    local tool=(compute-sanitizer --tool "$1" --error-exitcode 1 --report-api-errors no)
    program "$2" "${@:3}"
  else
    note_failure "$step" "compute-sanitizer is not on PATH"
  fi
}

# Floats reach our own product kernel only without cuBLAS. The loader stops at the empty file.
step_racecheck() {
  mkdir -p "$work/no_cublas"
  : >"$work/no_cublas/libcublas.so.$cuda_major"
  local environment=("LD_LIBRARY_PATH=$work/no_cublas:$library_path" VIRTUAL_ENV= CONDA_PREFIX=
    DEVSEL_SIM_HIDE=cublas DEVSEL_SIM_ONE_LANE=1)
  sanitize racecheck finds_no_race shared_memory_tests
}

# The cache would hide an overrun.
step_memcheck() {
  local environment=(DEVSEL_NO_CACHE=1)
  sanitize memcheck finds_no_bad_access device_tests '[table]'
}

# The benchmarks

benchmark() {
  local size=()
  if is_simulated; then size=(--smoke); fi
  program "measured $device" "$step" --device "$device" "${size[@]}" \
    --json "$work/figures/$step.json" --svg "$work/figures/$step.svg"
}

step_report() { benchmark; }
step_op_report() { benchmark; }

# twin REPORT. One that was killed has still saved the cases that it finished.
twin() {
  local figures=$work/figures/$1.json where=$device
  needs_pytorch && needs "$1 measured nothing" test -e "$figures" || return
  if has_gpu && { is_simulated || [[ $pytorch != cuda ]]; }; then
    note "$step: PyTorch cannot use $device, so it is compared on the CPU"
    where=cpu
  fi
  attempt "measured $where" "$python" -B "$here/scripts/report_pytorch.py" "$figures" \
    --device "$where" --json "$work/figures/$step.json"
}

step_report_pytorch() { twin report; }
step_op_report_pytorch() { twin op_report; }
