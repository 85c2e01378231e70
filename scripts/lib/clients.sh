# shellcheck shell=bash
# Prepares and checks the TypeScript and Python clients. Needs messages.sh, programs.sh and install.sh.

TYPESCRIPT=$ROOT/shared/clients/typescript
PYTHON=$ROOT/shared/clients/python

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
  cd "$TYPESCRIPT" || exit
  node_modules/.bin/biome ci --error-on-warnings
  node --test dist/test/*.test.js
)

check_python_client() (
  install_requirements "$PYTHON/requirements-test.txt"
  cd "$PYTHON" || exit
  local guide=$ROOT/docs/example-llm
  .venv/bin/ruff format --check . "$guide"
  .venv/bin/ruff check . "$guide"
  .venv/bin/mypy src tests/driver.py "$guide"
  .venv/bin/pytest --quiet
)
