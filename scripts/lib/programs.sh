# shellcheck shell=bash
# Finds the programs that Ration and its tests start. Needs ROOT.

# What conda installs goes here, one environment for each program.
TOOLS=$ROOT/.tools
DYNALITE=$ROOT/scripts/lib/dynalite

# Prints the path of a program, or fails if there is no usable one.
find_program() {
  case $1 in
    node) first_usable is_recent_node node ;;
    python) first_usable is_recent_python python3 python3.14 python3.13 python3.12 python3.11 ;;
    redis-server) first_usable true redis-server valkey-server ;;
    redis-cli) first_usable true redis-cli valkey-cli ;;
    chromium) first_usable true chromium chromium-browser google-chrome 'Google Chrome' ;;
    dynalite) dynalite_is_current && printf '%s\n' "$DYNALITE/node_modules/dynalite/cli.js" ;;
    *) first_usable true "$1" ;;
  esac
}

# first_usable TEST NAME...: the first executable with one of the names that passes the test.
# Packages leave several servers off an ordinary user's PATH, so their folders are searched too.
first_usable() {
  local test=$1 name folder folders
  shift
  IFS=: read -r -a folders <<<"$PATH"
  for name in "$@"; do
    for folder in "${folders[@]}" "$TOOLS"/*/bin /usr/sbin /usr/lib/postgresql/*/bin \
      /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin '/Applications/Google Chrome.app/Contents/MacOS'; do
      if [ -f "$folder/$name" ] && [ -x "$folder/$name" ] && "$test" "$folder/$name"; then
        printf '%s\n' "$folder/$name"
        return 0
      fi
    done
  done
  return 1
}

# dynalite asks for 20 but runs on 18, which is what Debian 12 and Ubuntu 24.04 ship.
OLDEST_NODE=18

is_recent_node() {
  local version
  version=$("$1" --version 2>/dev/null) || return 1
  version=${version#v}
  [ "${version%%.*}" -ge "$OLDEST_NODE" ]
}

# Debian packages ensurepip apart, and a venv has no pip without it.
is_recent_python() {
  "$1" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

dynalite_is_current() {
  cmp -s "$DYNALITE/package-lock.json" "$DYNALITE/node_modules/.installed"
}
