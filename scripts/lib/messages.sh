# shellcheck shell=bash
# What the scripts tell their user. Both write to standard error.

say() {
  printf '%s\n' "$*" >&2
}

fail() {
  say "error: $*"
  exit 1
}
