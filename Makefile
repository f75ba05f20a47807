# Needs only Python 3.11 or later. Everything else is put in .venv.
PYTHON ?= python3
PORT ?= 8000

BIN := .venv/bin
SYNC := $(BIN)/uv sync --frozen --inexact --python $(BIN)/python
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm --prefix frontend
NODE_MODULES := frontend/node_modules/.package-lock.json

# Without cached bytecode, every `sayso` that a test or a benchmark starts is several times slower.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install test lint format bench api

run: .venv/bin/uv
	$(SYNC) --no-dev
	$(BIN)/sayso serve --examples --port $(PORT)

install: .venv/bin/uv
	$(SYNC)
	@$(BIN)/python -m compileall -q console executions flows

test: install $(NODE_MODULES)
	$(NPM) test
	$(BIN)/pytest -n auto

lint: install $(NODE_MODULES)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

format: install $(NODE_MODULES)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	cd frontend && PATH="$(CURDIR)/$(BIN):$$PATH" npx biome check --write

bench: install
	$(BIN)/python -m tests.benchmarks

# Run after changing a route or a body: the front end's client is generated from the OpenAPI document.
api: install $(NODE_MODULES)
	$(NPM) run api

.venv/bin/uv:
	@$(PYTHON) -c 'import sys; sys.exit("Sayso needs Python 3.11 or later. Try: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

$(NODE_MODULES): frontend/package-lock.json | install
	$(NPM) ci
