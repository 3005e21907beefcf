# shellcheck shell=bash disable=SC2154
# What a run leaves: summary.txt, results.tar.gz and report.svg. Some hosts return only a few files
# of 16 MiB, and stop a command without warning, so the three are kept small and up to date.

results=${OUT:-$here/results}
passed=0 failed=0 not_run=0

open_results() {
  mkdir -p "$results" && rm -f "$results"/{summary.txt,results.tar.gz,report.svg} || return
  work=$(mktemp -d) || return
  trap 'rm -rf -- "$work"' EXIT
  mkdir "$work"/{logs,figures}

  note "$(cat "$here/about.txt")"
  publish
}

# The summary comes first, since a closed standard output must not keep a line from it.
note() {
  echo "$*" >>"$work/summary.txt"
  echo "$*"
}

note_indented() { [[ -z $1 ]] || note "    ${1//$'\n'/$'\n'    }"; }

note_pass() {
  passed=$((passed + 1))
  note "$1: passed, $2"
}

note_failure() {
  failed=$((failed + 1))
  note "$1: FAILED, $2"
}

note_not_run() {
  not_run=$((not_run + 1))
  note "$1: not run, as $2"
}

note_end_of() { note_indented "$(tail -c 2000 "$1" | tr -d '\0' | tail -n 20)"; }

# shortened FILE BYTES: the whole file, or else its start and its end.
shortened() {
  if (($(stat -c %s "$1") <= $2)); then
    head -c "$2" "$1"
  else
    head -c $(($2 / 2)) "$1"
    printf '\n[the middle of this log is left out]\n'
    tail -c $(($2 / 2)) "$1"
  fi
}

pack_archive() {
  local packed=$work/packed log logs=("$work"/logs/*.txt)
  local share=$((14 * 1024 * 1024 / ${#logs[@]}))
  mkdir -p "$packed/results"
  for log in "${logs[@]}"; do
    [[ ! -e $log ]] || shortened "$log" "$share" >"$packed/results/${log##*/}"
  done
  for log in "$work"/figures/*.{json,svg}; do
    [[ ! -e $log ]] || cp "$log" "$packed/results"
  done
  tar -czf - -C "$packed" results
}

# replace NAME: a reader finds the old file or the new one, and never a part of either.
replace() { cat >"$results/.partial" && mv -f "$results/.partial" "$results/$1"; }

# publish [LAST LINE OF THE SUMMARY]
publish() {
  pack_archive >"$work/archive" && replace results.tar.gz <"$work/archive"
  [[ ! -e $work/figures/report.svg ]] || replace report.svg <"$work/figures/report.svg"
  { cat "$work/summary.txt" && echo "${1:-UNFINISHED: the run ended here}"; } | replace summary.txt
}

# Fails if anything did.
close_results() {
  local verdict=PASSED
  ((failed == 0)) || verdict=FAILED
  verdict+=" on $(what_ran_it): $passed passed, $failed failed, $not_run not run"
  publish $'\n'"$verdict"
  printf '\n%s\n' "$verdict"
  ((failed == 0))
}
