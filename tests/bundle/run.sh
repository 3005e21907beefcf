#!/usr/bin/env bash
# The bundle's `run`: devsel's main job, tests and benchmarks on this machine.
set -uo pipefail

here=$(dirname "$(realpath "$0")")

usage() {
  cat <<'END'
usage: run [STAGE...]

  tests      the examples, Fashion-MNIST classified and trained, and the device and stress tests
  sanitize   compute-sanitizer's racecheck and memcheck
  bench      the CPU-against-GPU reports, and their twins in PyTorch

Each stage ends within ten minutes. With no arguments, all three run.
The results go to $OUT, or else to results/ beside this script.
$PYTHON names an interpreter that has PyTorch, if python3 does not.
END
}

stages=("$@")
for stage in "${stages[@]}"; do
  case $stage in
    tests | sanitize | bench) ;;
    -h | --help) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
  esac
done
(($# > 0)) || stages=(tests sanitize bench)

for part in results supervise host checks steps; do
  # shellcheck source=/dev/null
  source "$here/scripts/$part.sh"
done

check_plan || exit 2
open_results || exit 2
for signal in HUP INT TERM; do
  # shellcheck disable=SC2064
  trap "interrupt $signal" $signal
done

run_stage setup
if has_programs; then
  for stage in "${stages[@]}"; do run_stage "$stage"; done
fi
close_results
