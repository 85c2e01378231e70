# shellcheck shell=bash
# Prepares and checks the TypeScript and Python clients. Needs messages.sh, programs.sh and install.sh.

TYPESCRIPT=$ROOT/shared/clients/typescript
PYTHON=$ROOT/shared/clients/python

# install_packages FOLDER: what its package-lock.json pins, unless that is there already.
install_packages() {
  put_node_on_path
  ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed" || return 0
  need npm
  (cd "$1" && "$(find_program npm)" ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error >/dev/null) ||
    fail "npm could not install the packages of $1."
  cp "$1/package-lock.json" "$1/node_modules/.installed"
}

# install_requirements FILE: what it pins, into a .venv beside it, unless that is there already.
install_requirements() {
  local venv
  venv=$(dirname "$1")/.venv
  ! cmp -s "$1" "$venv/.installed" || return 0
  need python
  "$(find_program python)" -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$1" >&2 || fail "pip could not install $1."
  cp "$1" "$venv/.installed"
}

# Compiling is also the check of its types.
build_typescript_client() {
  install_packages "$TYPESCRIPT"
  local built=$TYPESCRIPT/dist/.built
  [ ! -f "$built" ] || [ -n "$(find "$TYPESCRIPT"/{src,test,tsconfig.json,package-lock.json} -newer "$built")" ] || return 0
  rm -rf "$TYPESCRIPT/dist"
  "$TYPESCRIPT/node_modules/.bin/tsc" --project "$TYPESCRIPT" >&2 || fail "The TypeScript client does not compile."
  touch "$built"
}

check_typescript_client() (
  build_typescript_client
  cd "$TYPESCRIPT"
  node_modules/.bin/biome ci --error-on-warnings
  node --test dist/test/*.test.js
)

check_python_client() (
  install_requirements "$PYTHON/requirements-test.txt"
  cd "$PYTHON"
  .venv/bin/ruff format --check
  .venv/bin/ruff check
  .venv/bin/mypy
  .venv/bin/pytest --quiet
)
