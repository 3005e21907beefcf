#!/usr/bin/env bash
# racecheck_coverage.sh OBJECT... -- COMMAND...: fails unless the command, on the simulator,
# launches every kernel of the objects that uses shared memory. cmake/keep_ptxas_report.sh leaves
# the reports that say which do.
set -euo pipefail

reports=()
while [[ $1 != -- ]]; do
  reports+=("$1.ptxas")
  shift
done
shift

folder=$(mktemp -d)
trap 'rm -rf -- "$folder"' EXIT
touch "$folder/launched.txt"
DEVSEL_SIM_COVERAGE_DIR=$folder "$@"

# The simulator's demangler and c++filt may differ in where they put spaces.
names() { tr -d ' ' | sort -u; }

awk -F "'" '/Compiling entry function/ { kernel = $2 } / bytes smem/ { print kernel }' \
  "${reports[@]}" | c++filt | names >"$folder/wanted"
if [[ ! -s $folder/wanted ]]; then
  echo "ptxas reported no shared memory; build for a real architecture, not only a virtual one"
  exit 1
fi

missed=$(comm -23 "$folder/wanted" <(names <"$folder/launched.txt"))
if [[ -n $missed ]]; then
  printf 'these kernels use shared memory, and were not launched:\n%s\n' "$missed"
  exit 1
fi
echo "all $(wc -l <"$folder/wanted") kernels that use shared memory were launched"
