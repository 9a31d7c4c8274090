# Needs Python 3.11 or later. Everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt

.PHONY: demo test lint benchmarks schemas lock install

demo: install
	$(BIN)/belieftrack demo

install: .venv/installed

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile -rs

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-dev
	$(BIN)/uv pip install --quiet --python $(BIN)/python --group benchmarks
	$(BIN)/python -m benchmarks $(ONLY)

schemas: install
	$(BIN)/belieftrack schemas

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --extra demo \
		--group dev --no-header --no-annotate --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/installed: $(BIN)/uv pyproject.toml constraints.txt
	$(INSTALL) --editable '.[demo]'
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --group dev
	touch $@
