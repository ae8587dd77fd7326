# Both `make demo` and `make test` set up .venv first, and need only Python and make.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: demo test lint format

demo: .venv/installed
	$(BIN)/ssh-bootstrap run

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

.venv/installed: setup.py
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt requirements-ros.txt
	$(INSTALL) -r requirements-dev.txt -r requirements-ros.txt
	touch $@
