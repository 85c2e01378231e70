# shellcheck shell=bash
# Loads the example through the HTTP API. Needs ROOT, URL, messages.sh, programs.sh and keys.sh.

# http PATH [CURL OPTION...]
http() {
  "$(find_program curl)" --disable --silent --globoff --noproxy '*' --max-time 30 "$URL$1" "${@:2}"
}

answers() {
  http "$1" --fail --output /dev/null
}

# Prints the body of a successful call. The key goes through a pipe, since every user can read a command line.
as_admin() {
  local reply
  reply=$(printf 'Authorization: Bearer %s\n' "$(key_of admin)" |
    http "$@" --header @- --header 'Content-Type: application/json' --write-out ' %{http_code}') || true
  case $reply in
    *' 2'??) printf '%s\n' "${reply% *}" ;;
    *) fail "The example could not be loaded: $1 answered ${reply##* } ${reply% *}" ;;
  esac
}

# A table that this run has only joined may be in use, and then nothing is put into it.
load_example() {
  local present
  present=$(as_admin /quota/policies && as_admin /rate-rules)
  case $present in *'"resource"'* | *'"limits"'*) return 0 ;; esac
  put_example /quota/policies policies.json
  put_example /rate-rules rate-rules.json
}

put_example() {
  as_admin "$1" --request PUT --data-binary "@$ROOT/scripts/example/$2" >/dev/null
}
