#!/usr/bin/env bash
# Runs the CUDA tests, the benchmarks and their PyTorch twins on this machine, within ten minutes,
# and writes what happened to results/, or to $OUT if that is set. Arguments are passed on to
# `report`. $PYTHON names an interpreter that has PyTorch, if python3 does not.
set -uo pipefail

here=$(dirname "$(realpath "$0")")
results=${OUT:-$here/results}
mkdir -p "$results"
: >"$results/summary.txt"

# PyTorch must not meet the bundle's libraries.
python=(env "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:-}" "${PYTHON:-python3}")
export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} DEVSEL_TEST_DIR=$here/tests
failures=0

note() { echo "$*" | tee -a "$results/summary.txt"; }

# step NAME SECONDS COMMAND... The limits add up to more than ten minutes, which few hosts need.
step() {
  local name=$1 limit=$2 started=$SECONDS outcome=passed left=$((590 - SECONDS))
  shift 2
  if ((left <= 0)); then
    outcome="FAILED to start in time"
  else
    timeout $((limit < left ? limit : left)) "$@" >"$results/$name.txt" 2>&1 ||
      outcome="FAILED with status $?"
  fi
  [[ $outcome == passed ]] || failures=$((failures + 1))
  note "$name: $outcome, in $((SECONDS - started)) s"
}

# Without importing it, which can take many seconds.
has_pytorch=true
if ! "${python[@]}" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))' 2>/dev/null; then
  has_pytorch=false
  note "PyTorch: not installed for ${PYTHON:-python3}, so its steps are not run"
fi

# benchmark PROGRAM SECONDS ARGS...
benchmark() {
  local figures=$results/$1
  rm -f "$figures".json "$figures"_pytorch.*
  step "$1" "$2" "$here/bin/$1" --json "$figures.json" "${@:3}"
  if $has_pytorch; then
    step "$1_pytorch" 120 "${python[@]}" "$here/report_pytorch.py" "$figures.json" \
      --json "${figures}_pytorch.json"
  fi
}

# The first start may compile PTX for this GPU, which the driver then keeps.
step device_info 20 "$here/bin/device_info" --json

if "$here/bin/device_info" --device cuda >/dev/null 2>&1; then
  note "$("$here/bin/device_info" | grep -E '^(cuda:|cuBLAS)')"
  export DEVSEL_TEST_DEVICE=cuda
  step tests 90 "$here/bin/device_tests"
  step stress 90 "$here/bin/stress_tests" '[threads],[loaders],[globals],[fork]'
  step custom_kernel 10 "$here/bin/custom_kernel" --device cuda

  if command -v compute-sanitizer >/dev/null; then
    # Some tests run out of memory on purpose, and the cache would hide an overrun.
    sanitize=(env DEVSEL_NO_CACHE=1 compute-sanitizer --error-exitcode 1)
    step memcheck 110 "${sanitize[@]}" --report-api-errors no "$here/bin/device_tests" '[table]'
    step racecheck 60 "${sanitize[@]}" --tool racecheck "$here/bin/device_tests" 'reductions*,matrix*'
  else
    note "compute-sanitizer: not installed, so not run"
  fi
else
  note "FAILED: no GPU is usable, so what follows ran on the CPU alone; see device_info.txt"
  failures=1
  step tests 90 "$here/bin/device_tests" '~[cuda]'
fi

# The simulated bundle has neither the bridge nor op_report.
bridge=$here/lib/libinterop_bridge.so
if [[ -e $bridge ]] && $has_pytorch; then
  step dlpack 60 env DEVSEL_BRIDGE="$bridge" LD_PRELOAD="$(echo "$here"/lib/libfmt.so*)" \
    "${python[@]}" -m unittest discover --verbose -s "$here/tests/interop" -p 'test_dlpack*.py'
fi

benchmark report 180 --svg "$results/report.svg" "$@"
[[ ! -e $here/bin/op_report ]] || benchmark op_report 90
exit $((failures > 0))
