#!/bin/sh
# ./run.sh test [ARGS]  runs the tests
# ./run.sh lint         runs ruff, mypy and import-linter
# ./run.sh messages     updates and compiles the translations
# ./run.sh ARGS         runs `hotbrief ARGS`
# Each first creates .venv and installs what is missing.
set -eu
root=$(cd "$(dirname "$0")" && pwd)
venv=$root/.venv

create_venv() {
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -m venv --clear "$venv"
            return
        fi
    done
    echo "hotbrief needs Python 3.11 or newer on PATH." >&2
    exit 2
}

# The stamp changes with the pins and when the checkout moves, which breaks its scripts.
install() {
    stamp="$root $(cat "$root/pyproject.toml" "$root/$1" | cksum)"
    [ "$(cat "$venv/$1.stamp" 2>/dev/null)" = "$stamp" ] && [ -x "$venv/bin/python" ] && return
    echo "Installing $1 into $venv ..."
    [ -x "$venv/bin/python" ] && grep -qsF "$venv/" "$venv/bin/pip" || create_venv
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --requirement "$root/$1" --editable "$root"
    echo "$stamp" >"$venv/$1.stamp"
}

case "${1-}" in
test)
    shift
    install requirements-dev.txt >&2
    cd "$root"
    unset PYTHONDONTWRITEBYTECODE # or each command that a test starts compiles the source again
    exec "$venv/bin/python" -m pytest --numprocesses 3 "$@"
    ;;
lint)
    install requirements-dev.txt >&2
    cd "$root"
    "$venv/bin/ruff" check
    "$venv/bin/ruff" format --check
    "$venv/bin/mypy"
    "$venv/bin/lint-imports" --no-logo
    ;;
messages)
    install requirements-dev.txt >&2
    cd "$root"
    exec "$venv/bin/python" -m tests.catalogue
    ;;
*)
    install requirements.txt >&2
    exec "$venv/bin/hotbrief" "$@"
    ;;
esac
