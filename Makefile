# Needs only Python 3.11 or later. Everything else is put in .venv.
PYTHON ?= python3
PORT ?= 8000
EXECUTIONS ?= 1000
SEED ?= 1
FUZZ_SECONDS ?= 60

BIN := .venv/bin
SYNC := $(BIN)/uv sync --frozen --inexact --python $(BIN)/python
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm --prefix frontend
# One worker more than cores, as tests often wait. Each takes runs of neighbouring tests, which share their servers.
IN_PARALLEL := -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal
NODE_MODULES := frontend/node_modules/.package-lock.json

# Without cached bytecode, every `sayso` that a test or a benchmark starts is several times slower.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install test test-browser test-cluster faults fuzz lint format bench api manual

run: .venv/bin/uv
	$(SYNC) --no-dev
	$(BIN)/sayso serve --examples --port $(PORT)

install: .venv/bin/uv
	$(SYNC)
	@$(BIN)/python -m compileall -q client console executions flows

test: install $(NODE_MODULES)
	$(NPM) test
	$(BIN)/pytest $(IN_PARALLEL) --ignore tests/on_cluster --ignore tests/browser

# The built console in Chromium. It takes about as long as all the other tests together.
test-browser: install
	$(BIN)/pytest -n auto --dist loadfile tests/browser

# The cluster's own tests, and again those that use a database or the shared server. Needs PostgreSQL and Redis.
test-cluster: install
	$(BIN)/pytest $(IN_PARALLEL) --ds tests.support.cluster_settings tests/on_cluster $(addprefix tests/console/,api live sign_in) \
		tests/executions tests/flows tests/releases \
		$(addprefix --ignore tests/,executions/engine executions/worker/programs flows/language)

# The embedded run fills a tmpfs, which it mounts in a namespace of its own. The runners' has its own networks.
faults: install
	$(BIN)/python -m tests.faults cluster --executions $(EXECUTIONS) --seed $(SEED)
	unshare --map-root-user --mount $(BIN)/python -m tests.faults embedded --executions $(EXECUTIONS) --seed $(SEED)
	unshare --map-root-user --net $(BIN)/python -m tests.faults runners --executions $(EXECUTIONS) --seed $(SEED)
	$(BIN)/python -m tests.faults unfenced --executions 26 --seed $(SEED)

# atheris is large and not built for every platform, so it is kept apart from the locked packages.
fuzz: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target .venv/fuzz atheris
	for target in expressions shell outputs yaml cases toml requests json inputs approvers headers deliveries tool_calls; do \
		PYTHONPATH=.venv/fuzz $(BIN)/python -m tests.fuzzing $$target -max_total_time=$(FUZZ_SECONDS) || exit; done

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

# Run after changing a field, a function or a command: the manual's tables of them are generated.
manual: install
	$(BIN)/python -m tests.manual_tables

.venv/bin/uv:
	@$(PYTHON) -c 'import sys; sys.exit("Sayso needs Python 3.11 or later. Try: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

$(NODE_MODULES): frontend/package-lock.json | install
	$(NPM) ci
