# shellcheck shell=bash disable=SC2154
# Runs the steps of plan.txt, each within its limit.

stage_budget=600
seconds_to_exit=2        # Between TERM and KILL.
seconds_between_saves=10 # While a step runs.
step_group=

# steps_of STAGE: a line with the name and the limit of each.
steps_of() { awk -v stage="$1" '$1 == stage { print $2, $3 }' "$here/plan.txt"; }

check_plan() {
  local stage limit total
  for stage in tests sanitize bench; do
    total=0
    while read -r _ limit; do
      if [[ ! $limit =~ ^[1-9][0-9]*$ ]]; then
        echo "run: \"$limit\" in plan.txt is not a number of seconds" >&2
        return 1
      fi
      # The last second is for saving the results.
      total=$((total + limit + seconds_to_exit + 1))
    done < <(steps_of setup && steps_of $stage)

    if ((total >= stage_budget)); then
      echo "run: the stage $stage could take $total s, and must end within $stage_budget s;" \
        "lower its limits in plan.txt" >&2
      return 1
    fi
  done
}

# Calls each step's function, with `step`, `limit` and `log` set for it.
run_stage() {
  local entries entry step limit log
  note $'\n'"Stage $1"
  mapfile -t entries < <(steps_of "$1")
  for entry in "${entries[@]}"; do
    read -r step limit <<<"$entry"
    log=$work/logs/$step.txt started=$SECONDS
    "step_$step"
    publish
  done
}

# supervise COMMAND...: runs it into the step's log, within what is left of the step's limit.
supervise() {
  local left=$((limit - (SECONDS - started))) channel status
  ((left > 0)) || return 124
  publish "UNFINISHED: the run ended during $step"

  # timeout leads a process group of its own, which holds whatever the command starts.
  exec {channel}< <(
    exec 2>/dev/null
    timeout --kill-after=$seconds_to_exit "$left" "$@" </dev/null >>"$log" 2>&1 &
    echo $!
    wait $!
    echo $?
  )
  read -r -u $channel step_group
  until read -r -t $seconds_between_saves -u $channel status; do
    (($? > 128)) || break
    publish "UNFINISHED: the run ended during $step"
  done
  exec {channel}<&-

  kill_step
  return "${status:-1}"
}

kill_step() {
  [[ -z $step_group ]] || kill -KILL -- "-$step_group" 2>/dev/null
  step_group=
}

# judge STATUS CHECK: records the step's outcome. CHECK is a function and its arguments, which
# prints what the log shows, and fails if that is wrong.
judge() {
  local status=$1 seconds=$((SECONDS - started)) findings=
  if ((status == 124 || status == 137)) && ((seconds >= limit - 1)); then
    note_failure "$step" "killed at its limit of $limit s"
  elif ((status != 0)); then
    note_failure "$step" "with status $status after $seconds s"
  elif findings=$($2); then
    note_pass "$step" "in $seconds s"
    note_indented "$findings"
    return 0
  else
    note_failure "$step" "after $seconds s: ${findings##*$'\n'}"
  fi
  note_end_of "$log"
  return 1
}

# attempt CHECK COMMAND...
attempt() {
  supervise "${@:2}"
  judge $? "$1"
}

# interrupt SIGNAL
interrupt() {
  trap '' HUP INT TERM PIPE
  kill_step
  note_failure "${step:-run}" "stopped by SIG$1"
  [[ ! -e ${log:-} ]] || note_end_of "$log"
  close_results
  exit $((128 + $(kill -l "$1")))
}
