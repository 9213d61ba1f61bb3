PYTHON ?= python3
BIN := .venv/bin
BUNDLE := platform/wayfold/web/static/app.js
FRONTEND := $(shell find platform/wayfold/web/frontend -type f ! -name schema.d.ts) package.json package-lock.json
BENCHMARKS := agglomerate trial million accuracy workbench ingest distances flows traclass movements companions team breadth

.PHONY: demo setup test lint format bench browser pin

demo: setup
	$(BIN)/wayfold demo

setup: .venv/installed $(BUNDLE)
	$(BIN)/python -m wayfold.local.binaries

test: setup browser
	$(BIN)/python -m tests.deployment.programs
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	mkdir -p build
	$(BIN)/python -m wayfold.web.openapi > build/openapi.json
	$(BIN)/python hatch_build.py types check

format: .venv/installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/python hatch_build.py format

# Commands are timed with bytecode, as when installed. The two OPENBLAS variables, where a machine sets them, slow NumPy.
bench: setup
	$(BIN)/python -m compileall -q platform workers
	for name in $(or $(ONLY),$(BENCHMARKS)); do \
		env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks.$$name || failed=1; \
	done; test -z "$$failed"

# Debian's Chromium where it can be installed, else Playwright's own.
browser: .venv/installed
	@command -v "$$WAYFOLD_TEST_BROWSER" || command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium > /dev/null; } \
		|| $(BIN)/playwright install chromium

pin: .venv/made
	$(BIN)/uv pip compile --quiet --universal --upgrade --python-version 3.15 --no-header --no-annotate \
		pyproject.toml --group dev --output-file requirements.txt

.venv/made: .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Wayfold needs Python 3.15 or newer. Name one with make PYTHON=...")'
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt uv
	touch $@

.venv/installed: pyproject.toml requirements.txt .venv/made
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.txt --editable .
	touch $@

$(BUNDLE): $(FRONTEND) | .venv/installed
	$(BIN)/python hatch_build.py build
