# shellcheck shell=bash disable=SC2154
# What a step's log must show. Each check prints the lines that are worth a place in the summary,
# and if it fails, the reason last.

# expect WHAT EXPRESSION: prints the last line of the log that matches.
expect() {
  grep -aE -- "$2" "$log" | tail -n 1 && return
  echo "its output lacks $1"
  return 1
}

# Like expect, for a line that is not worth printing.
require() {
  local line
  line=$(expect "$@") || { echo "$line" && return 1; }
}

# at_most A B, for decimal numbers. A NaN fails.
at_most() {
  [[ $1 =~ ^[0-9] && $2 =~ ^[0-9] ]] && awk -v a="$1" -v b="$2" 'BEGIN { exit !(a + 0 <= b + 0) }'
}

used_the_device() { require "\"Using device: $device\"" "^Using device: $device\$"; }

lists_devices() {
  require "the chosen device" '^Using device: ' && grep -E '^(cpu|cuda:[0-9]+|CUDA) {2}' "$log"
}

has_cublas() {
  grep '^cuBLAS  */' "$log" && return
  echo "cuBLAS is missing or unusable; add its folder to LD_LIBRARY_PATH, or set PYTHON"
  return 1
}

matmul_is_right() {
  used_the_device && require "the product's first row" '\[22\., 28\.\]' &&
    require "the product's second row" '\[49\., 64\.\]' && expect "a time" 'GFLOP/s'
}

linear_is_right() { used_the_device && expect "the output 0.7698" '= tensor\(\[0\.7698\]'; }

custom_kernel_is_right() {
  used_the_device && require "the squares" '1\., +4\., +9\., 16\., 25\., 36\.' &&
    require "the running sums" '1\., +5\., 14\., 30\., 55\., 91\.'
}

# classifies RIGHT IMAGES, where RIGHT is PyTorch's count.
classifies() {
  used_the_device && expect "PyTorch's count, $1 of $2" "^$1 of $2 right" &&
    expect "a comparison of logits" "^Largest difference from PyTorch's logits" || return

  at_most "$(sed -En 's/^Largest difference.*: ([^ ]+) over.*/\1/p' "$log")" 1e-4 && return
  echo "the logits differ from PyTorch's by more than 1e-4"
  return 1
}

# learns EPOCHS PERCENT
learns() {
  require "\"on $device, with Fashion-MNIST\"" "on $device, with Fashion-MNIST" &&
    expect "epoch $1" "^epoch $1: loss" || return

  at_most "$2" "$(sed -En "s/^epoch $1: .*accuracy ([^%]+)%.*/\1/p" "$log")" && return
  echo "the test accuracy is below $2%"
  return 1
}

# Catch2 2 also exits with 0 when no test matches.
tests_pass() { expect "\"All tests passed\"" '^All tests passed'; }

dlpack_tests_pass() { expect "a count of tests" '^Ran [1-9]' && expect "\"OK\"" '^OK'; }

finds_no_race() { tests_pass && expect "a clean summary" 'RACECHECK SUMMARY: 0 hazards'; }
finds_no_bad_access() { tests_pass && expect "a clean summary" 'ERROR SUMMARY: 0 errors'; }

# measured DEVICE. A report has already compared the devices' results, and failed if they differ.
measured() {
  grep -qE "\"device\": ?\"$1\"" "$work/figures/$step.json" 2>/dev/null && return
  echo "$step.json has no figures for $1"
  return 1
}
