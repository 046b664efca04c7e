# Stages that run side by side. The script that sources this gives a folder for their logs in $work.

declare -A running=()

stage() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# start FUNCTION: runs it beside what follows, in a process group of its own, and holds back its output.
start() {
  set -m
  "$1" </dev/null >"${work:?}/$1.log" 2>&1 &
  set +m
  running[$1]=$!
}

# finish FUNCTION: waits for it, prints its output, and fails if it did.
finish() {
  local status=0
  wait "${running[$1]}" || status=$?
  unset "running[$1]"
  stage "$1, which ran beside the others and exited with $status"
  cat "$work/$1.log"
  return "$status"
}

# After a failure the other stages still end by themselves, since they may have clusters to remove.
finish_all() {
  local status=$? name
  for name in "${!running[@]}"; do finish "$name" || status=$((status ? status : 1)); done
  exit "$status"
}

stop_all() {
  local group
  for group in "${running[@]}"; do kill -- "-$group" 2>/dev/null || true; done
  exit 130
}

trap finish_all EXIT
trap stop_all INT TERM
