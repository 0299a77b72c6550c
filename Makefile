PYTHON ?= python3
BIN := .venv/bin
UV := $(or $(shell command -v uv 2>/dev/null),.venv/uv/bin/uv)
INSTALL = "$(UV)" pip install --quiet
# Not with uv's --compile-bytecode, which spends half its time on the libraries' own tests.
COMPILE = $(BIN)/python -m compileall -qq -j 0 -x '/site-packages/.*/tests/' .venv/lib || true
# Debian's Python may come with pip, with ensurepip, or with neither.
FETCH_UV = $(PYTHON) -m pip install --quiet --target .venv/uv uv 2>/dev/null \
	|| { $(PYTHON) -m venv .venv/uv && .venv/uv/bin/pip install --quiet uv; }
NO_UV = Could not fetch uv. Install uv, or pip (on Debian: apt-get install python3-venv), and try again.

.PHONY: install demo test test-slurm test-wheel test-floors lint lint-recipes lock

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "diceaudit needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv --without-pip .venv
	@test -x "$(UV)" || $(FETCH_UV) || { echo "$(NO_UV)" >&2; exit 1; }
	$(INSTALL) --python $(BIN)/python -r requirements.lock -e .
	$(COMPILE)
	touch $@

demo: install
	$(BIN)/diceaudit demo

# Tests start many processes, which would each compile the source where PYTHONDONTWRITEBYTECODE is set.
# The workers fill every core, so OpenBLAS's own threads would only spin.
test: export OPENBLAS_NUM_THREADS = 1
test: install
	$(BIN)/python -m compileall -q analysis
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

test-slurm: install
	$(INSTALL) --python $(BIN)/python -c requirements.lock -e '.[slurm]'
	$(COMPILE)
	$(BIN)/pytest -m slurm tests/slurm

test-wheel: install
	UV="$(UV)" tests/check_wheel.sh

test-floors: export OPENBLAS_NUM_THREADS = 1
test-floors: install
	UV="$(UV)" PYTHON=$(BIN)/python tests/check_floors.sh

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-recipes:
	tests/check_recipes.sh systemd-analyze
	tests/check_recipes.sh actionlint

lock: install
	"$(UV)" pip compile --quiet --universal --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements.lock
