PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# Bots start in fresh interpreters, which would otherwise compile Arena again each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test quick lint bench

run: $(VENV)/has-arena
	@$(BIN)/arena run tournaments/weekly.yaml

test: $(VENV)/has-test
	$(BIN)/pytest -q -n 3 --dist worksteal

quick: $(VENV)/has-test
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not slow"

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-arena: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	@touch $@ $(VENV)/has-arena
