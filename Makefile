BIN := .venv/bin

.PHONY: test test-all test-spark3 lint bench lock dev

test: dev
	$(BIN)/pytest -m "not exhaustive"

# Adds the whole shared suite on the GraphFrames engine.
test-all: dev
	$(BIN)/pytest

test-spark3:
	scripts/environment.sh .venv-spark3 spark3
	.venv-spark3/bin/pytest -m "portable and not exhaustive"

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench:
	scripts/environment.sh .venv bench
	$(BIN)/python -m benchmarks $(SUITES)

dev:
	@scripts/environment.sh .venv dev

# Needs uv. The lock files hold versions only, so they work with any package index.
COMPILE := uv pip compile --quiet pyproject.toml --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) -o requirements/run.txt
	$(COMPILE) --group dev -c requirements/run.txt -o requirements/dev.txt
	$(COMPILE) --group bench -c requirements/run.txt -o requirements/bench.txt
	$(COMPILE) --group spark3 -o requirements/spark3.txt
