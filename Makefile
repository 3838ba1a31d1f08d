PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# `make test TESTS=tests/stats` runs the checks and one part of the tests.
TESTS ?= --numprocesses 2

.PHONY: run test check

run: $(VENV)/.installed
	$(BIN)/python manage.py demo $(ARGS)

test: check
	$(BIN)/python -m pytest $(TESTS)

check: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
