# Each target does its own set-up, in .venv. It needs only Python 3.11 or later; `lint` and `bundles` need Node too.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: demo test lint bundles benchmarks

demo: $(VENV)/.has-lab
	$(BIN)/annowidgets demo $(ARGS)

test: $(VENV)/.has-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: $(VENV)/.has-dev js/node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	cd js && npm run --silent lint && npm run --silent typecheck && node build.mjs --check

bundles: js/node_modules/.package-lock.json
	cd js && node build.mjs

benchmarks: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv

$(VENV)/.has-%: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable ".[$*]"
	touch $@

js/node_modules/.package-lock.json: js/package-lock.json
	cd js && npm ci
