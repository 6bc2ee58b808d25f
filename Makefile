PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# Bots start in fresh interpreters, which would otherwise compile Arena again each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test quick course lowest lint bench

run: $(VENV)/has-arena
	@$(BIN)/arena run tournaments/weekly.yaml

test: $(VENV)/has-test
	$(BIN)/pytest -q -n 3 --dist worksteal

quick: $(VENV)/has-test
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not slow"

course: $(VENV)/has-test
	ARENA_TEST_PEOPLE=40 $(BIN)/pytest -q tests/contest/test_course.py

# The tests, with the oldest versions that pyproject.toml allows of Arena's own dependencies.
lowest: $(VENV)/has-lint
	$(BIN)/uv venv -q --clear --seed --python $(BIN)/python $(VENV)-lowest
	$(BIN)/uv pip compile -q pyproject.toml --extra cluster --extra rl --extra tune --extra web \
		--extra wasm --resolution lowest-direct --python $(VENV)-lowest -o $(VENV)-lowest/pins.txt
	$(BIN)/uv pip install -q --python $(VENV)-lowest -c $(VENV)-lowest/pins.txt -e '.[test]'
	$(VENV)-lowest/bin/pytest -q -n 3 --dist worksteal

lint: $(VENV)/has-test $(VENV)/has-lint node_modules/has-eslint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/eslint --max-warnings 0 .

bench: $(VENV)/has-bench
	$(BIN)/python -m benchmarks

node_modules/has-eslint: package.json
	npm install --no-package-lock --no-audit --no-fund --loglevel=error
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-arena: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	@touch $@ $(VENV)/has-arena
