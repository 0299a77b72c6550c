#!/usr/bin/env bash
# Installs the lowest version of each dependency that pyproject.toml allows, and uses every command.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
uv=${UV:-uv}

"$uv" venv --quiet --python "${PYTHON:-python3}" "$scratch/venv"
"$uv" pip install --quiet --python "$scratch/venv/bin/python" --resolution lowest-direct \
  --requirements "$checkout/pyproject.toml" "$checkout"
"$uv" pip freeze --quiet --python "$scratch/venv/bin/python" | paste -sd ' '
"$scratch/venv/bin/python" "$checkout/tests/smoke.py"
echo "The floors work."
