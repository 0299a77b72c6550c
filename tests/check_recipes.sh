#!/usr/bin/env bash
# Runs a checker on the recipes in workflow/, or in FOLDER: check_recipes.sh CHECKER [FOLDER]
set -euo pipefail
recipes=${2:-$(dirname "$0")/../workflow}
command -v "$1" >/dev/null || { echo "$1 is not installed. See docs/development.md." >&2; exit 1; }

case $1 in
  actionlint) actionlint "$recipes"/github/*.yml ;;
  systemd-analyze)
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    # It wants each command to exist, and diceaudit need not be installed in /opt.
    for unit in "$recipes"/systemd/*.{service,timer}; do
      sed 's|=/opt/diceaudit/.venv/bin/diceaudit |=/bin/true |' "$unit" > "$scratch/${unit##*/}"
    done
    # A mistyped setting is only a warning to it, so anything that it says is a failure.
    if ! said=$(systemd-analyze verify --recursive-errors=no "$scratch"/* 2>&1) || [ -n "$said" ]; then
      echo "$said" >&2
      exit 1
    fi
    ;;
  *) echo "The checkers are actionlint and systemd-analyze." >&2; exit 2 ;;
esac
echo "$1 finds no fault."
