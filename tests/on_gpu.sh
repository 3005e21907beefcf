#!/usr/bin/env bash
# on_gpu.sh HAS_GPU COMMAND...: runs the tests on a real GPU, or exits with 77, which means skipped.
set -euo pipefail

if ! answer=$("$1"); then
  echo "$answer"
  exit 77
fi
shift
DEVSEL_TEST_DEVICE=$answer exec "$@"
