PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Most of what is installed is never imported, so compiling it all would be time lost.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable
EXTRAS ?= dev,container
# Each test that starts a command would otherwise compile it anew.
unexport PYTHONDONTWRITEBYTECODE
# The tests' fits are small, and threads only compete with the other test process.
test: export OMP_NUM_THREADS = 1

# The tests of storage and queries. `make test ON_BOTH=tests` repeats all that use the database.
ON_BOTH ?= tests/collection tests/jobs tests/accounts tests/crowd/test_pay.py \
	tests/crowd/test_pay_histories.py \
	tests/studio/test_api.py tests/studio/test_lists.py tests/studio/test_results.py

.PHONY: run test check format messages

run: $(VENV)/.installed
	$(BIN)/python manage.py demo $(ARGS)

# `make test TESTS=tests/stats` runs the checks and one part of the tests.
test: check
ifdef TESTS
	$(BIN)/python -m pytest $(TESTS)
else
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile
	EVALHUB_TEST_DATABASE=postgresql $(BIN)/python -m pytest --numprocesses 2 -m database $(ON_BOTH)
endif

check: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m tests.support.front_end
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo --no-cache

format: $(VENV)/.installed-dev
	$(BIN)/ruff format .
	$(BIN)/python -m tests.support.front_end --fix

messages: $(VENV)/.installed-dev
	$(BIN)/python -m tests.support.catalogue

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) '.[$(EXTRAS)]'
	touch $@
