# shellcheck shell=bash
# Locks that need no flock, which macOS lacks. A lock is a symbolic link whose target names its holder.
# Needs ROOT and messages.sh.

# The command line tells the holder from a process that was given its id after a crash or a reboot.
identity_of() {
  echo "$1 $(ps -ww -o args= -p "$1" 2>/dev/null | cksum)"
}

# Prints the id of the living process that holds a lock, or fails.
lock_holder() {
  local identity pid
  identity=$(readlink "$1") || return 1
  pid=${identity%% *}
  [ "$pid" != $$ ] && kill -0 "$pid" 2>/dev/null && [ "$identity" = "$(identity_of "$pid")" ] && echo "$pid"
}

try_lock() {
  local me
  me=$(identity_of $$)
  ln -s "$me" "$1" 2>/dev/null && return
  ! lock_holder "$1" >/dev/null && rm -f "$1" && ln -s "$me" "$1"
}

# in_turn NAME COMMAND...: runs a command that changes the checkout, once no other run is in the middle of it.
in_turn() {
  local lock=$ROOT/target/$1.lock
  shift
  { mkdir -p "$ROOT/target" && [ -w "$ROOT/target" ]; } || fail "Ration must be built, and this user cannot write to $ROOT/target."
  until try_lock "$lock"; do
    sleep 0.5
  done
  "$@"
  rm -f "$lock"
}
