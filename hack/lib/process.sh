# shellcheck shell=bash
# Starts, watches and stops the local cluster's components. Each has a session of its own, a log
# in LOG_DIR, and a record in RUN_DIR by which another script can stop it.

PROCESS_STARTED=() # The names that this shell started, in order.

# Prints the start time of a process, or fails if the process has ended. The start time tells it
# from a later process that reuses the ID.
process::start_time() {
  local stat fields
  stat=$(cat "/proc/$1/stat" 2>/dev/null) || return 1
  read -ra fields <<<"${stat##*) }"
  [[ ${fields[0]} != Z ]] && echo "${fields[19]}"
}

# Prints a component's process ID, or fails if it is not running. A component that exited at once
# has no start time in its record.
process::id() {
  local pid start_time
  [[ -f $RUN_DIR/$1.pid ]] && read -r pid start_time <"$RUN_DIR/$1.pid" &&
    [[ -n $start_time && $(process::start_time "$pid") == "$start_time" ]] && echo "$pid"
}

process::is_running() { process::id "$1" >/dev/null; }

# Prints the first component that runs from RUN_DIR, whichever script started it, or fails.
process::first_running() {
  local name
  [[ -f $RUN_DIR/order ]] || return 1
  while read -r name; do
    if process::is_running "$name"; then echo "$name" && return; fi
  done <"$RUN_DIR/order"
  return 1
}

# process::start NAME COMMAND...
process::start() {
  local name=$1 tie_to_us=()
  shift
  # No trap runs if this script gets SIGKILL, so the kernel is told to kill the component then.
  [[ ${ENABLE_DAEMON:-} == true ]] || tie_to_us=(setpriv --pdeathsig KILL)
  PROCESS_STARTED+=("$name")
  setsid "${tie_to_us[@]}" "$@" </dev/null >"$LOG_DIR/$name.log" 2>&1 &
  echo "$! $(process::start_time $!)" >"$RUN_DIR/$name.pid"
  echo "$name" >>"$RUN_DIR/order"
}

process::fail() {
  tail -n 15 "$LOG_DIR/$1.log" >&2
  log::fatal "$1 $2; its log is $LOG_DIR/$1.log"
}

# Ends the script if anything that it started has ended.
process::require_running() {
  local name
  for name in "${PROCESS_STARTED[@]}"; do
    process::is_running "$name" || process::fail "$name" "has ended"
  done
}

# process::await NAME COMMAND... waits until the command succeeds, which shows that NAME is up.
process::await() {
  local name=$1 deadline=$((SECONDS + START_TIMEOUT))
  shift
  until "$@" &>/dev/null; do
    process::require_running
    ((SECONDS < deadline)) || process::fail "$name" "did not come up in $START_TIMEOUT s"
    sleep 0.25
  done
}

# Signals the whole process group, and kills what is left of it after five seconds.
process::stop() {
  local name=$1 pid tries=50
  if pid=$(process::id "$name"); then
    kill -TERM -- "-$pid" 2>/dev/null || kill -TERM "$pid" 2>/dev/null || true
    while ((tries--)) && process::is_running "$name"; do sleep 0.1; done
    kill -KILL -- "-$pid" 2>/dev/null || true
    while process::is_running "$name"; do sleep 0.1; done
  fi
  rm -f "$RUN_DIR/$name.pid"
}

# Stops the named components, the last first, so that each still has what it depends on.
process::stop_in_reverse() {
  local index
  for ((index = $#; index > 0; index--)); do process::stop "${!index}"; done
}

# Runs a command or function in the background, and waits for it. Bash would delay a trap until a
# foreground command ends. This way the trap runs at once, and can call process::abort_step to end
# the command and its children.
process::run_step() {
  set -m
  "$@" </dev/null &
  PROCESS_STEP=$!
  set +m
  wait "$PROCESS_STEP"
  PROCESS_STEP=
}

process::abort_step() {
  [[ -n ${PROCESS_STEP:-} ]] || return 0
  kill -TERM -- "-$PROCESS_STEP" 2>/dev/null || true
  wait "$PROCESS_STEP" || true
}
