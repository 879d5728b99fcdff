PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
KERNEL_TESTS := tests/dsl tests/trainer tests/workbench

.PHONY: demo test test-kernels test-others test-install lint protos bench

demo: $(VENV)/.demo
	$(BIN)/python examples/demo.py

# The two halves take a core each.
test: $(VENV)/.test
	$(MAKE) --jobs 2 --keep-going --output-sync test-kernels test-others

# Kernels check no index, so their tests run with numba's checks compiled in.
test-kernels: $(VENV)/.test
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(abspath $(VENV))/checked-kernels $(BIN)/pytest -q $(KERNEL_TESTS)

test-others: $(VENV)/.test
	$(BIN)/pytest -q $(addprefix --ignore=,$(KERNEL_TESTS))

test-install: $(VENV)/.test
	$(BIN)/pytest -q tests/install/check_install.py

lint: $(VENV)/.lint node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/basedpyright --pythonpath $(BIN)/python
	$(BIN)/buf lint protos
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc -p jsconfig.json

protos: $(VENV)/.test
	$(BIN)/python protos/generate.py

# make bench NAME=tagging
bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks.$(NAME)

node_modules: package.json
	npm install --silent --no-package-lock
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Each of these marks that an extra of pyproject.toml is installed.
.PRECIOUS: $(VENV)/.%
$(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[$*]'
	touch $@
