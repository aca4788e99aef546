BIN := .venv/bin
SHELL := bash

.PHONY: test test-slow test-all test-kernels lint docs bench lock dev

test: dev
	$(BIN)/pytest -m "not slow and not exhaustive"

test-slow: dev
	$(BIN)/pytest -m "slow and not exhaustive"

# Adds the whole shared suite on the GraphFrames engine.
test-all: dev
	$(BIN)/pytest

# Numba checks no index by default. Its cache does not know the setting, so this has its own.
test-kernels: dev
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.numba-checked $(BIN)/pytest -m "not exhaustive" \
	  -k "not blocks and not graphframes and not inProcess and not executors or one and block" \
	  tests/test_{cases,loading,analyses,insight,graph_properties,reading_edges,round_trips,tweets,post_reading,post_sources,small_files,places}.py

docs: dev
	$(BIN)/python scripts/jobs_table.py

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench:
	scripts/environment.sh .venv bench
	$(BIN)/python -m benchmarks $(SUITES)
	$(if $(SUITES),,$(BIN)/python -m benchmarks.analyses)

dev:
	@scripts/environment.sh .venv dev

# Needs uv. The lock files hold versions only, so they work with any package index.
COMPILE := uv pip compile --quiet pyproject.toml --universal --upgrade --no-header --no-annotate
lock:
	$(COMPILE) -o requirements/run.txt
	$(COMPILE) --group dev -c requirements/run.txt -o requirements/dev.txt
	$(COMPILE) --group bench -c requirements/run.txt -o requirements/bench.txt
