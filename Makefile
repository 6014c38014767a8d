PYTHON ?= python3
BIN := .venv/bin
PEERS := tests/peers
INSTALL := $(BIN)/pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test lint pytest tools release-check

demo: .venv/.installed
	$(BIN)/knockback demo

test:
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: tools
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

tools: .venv/.installed-dev $(PEERS)/node_modules/.package-lock.json

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

release-check: .venv/.installed
	PYTHON=$(BIN)/python tests/release_check.sh

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/.installed

$(PEERS)/node_modules/.package-lock.json: $(PEERS)/package-lock.json
	npm ci --prefix $(PEERS) --ignore-scripts --omit=optional --no-audit --no-fund --loglevel=error
