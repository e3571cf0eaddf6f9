#!/bin/sh
# Set up .venv and run the tests. Arguments go to pytest. PYTHON and VENV choose another of each.
set -eu
cd "$(dirname "$0")/.."
VENV=${VENV:-.venv}
[ -x "$VENV/bin/python" ] || "${PYTHON:-python3}" -m venv "$VENV"
"$VENV/bin/python" -c 'import hypothesis, pytest, xdist' 2>/dev/null ||
  "$VENV/bin/python" -m pip install --quiet 'pytest>=8' 'pytest-xdist>=3' 'hypothesis>=6.100'
exec "$VENV/bin/python" -m pytest -q -n auto "$@"
