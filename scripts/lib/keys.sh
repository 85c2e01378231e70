# shellcheck shell=bash
# The keys of a local run: those in the environment, or else random ones kept in DATA/keys. Needs DATA.

ROLES='admin service support viewer'

variable_of() {
  echo "RATION_$(echo "$1" | LC_ALL=C tr '[:lower:]' '[:upper:]')_KEY"
}

export_keys() {
  local role variable file
  mkdir -p "$DATA/keys"
  for role in $ROLES; do
    variable=$(variable_of "$role")
    file=$DATA/keys/$role
    if [ -z "${!variable:-}" ]; then
      [ -s "$file" ] || echo "$role-$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')" >"$file"
      export "$variable=$(<"$file")"
    fi
  done
}

# The first key of a role, without its name.
key_of() {
  local variable key
  variable=$(variable_of "$1")
  key=${!variable%%,*}
  read -r key <<<"${key#*:}"
  printf '%s\n' "$key"
}

# A key that the user gave is theirs to keep secret, so only its variable is shown.
shown_key_of() {
  local key
  key=$(key_of "$1")
  if [ -f "$DATA/keys/$1" ] && [ "$key" = "$(<"$DATA/keys/$1")" ]; then
    echo "$key"
  else
    echo "\$$(variable_of "$1")"
  fi
}
