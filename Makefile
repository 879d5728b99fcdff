PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-bounds test-install lint protos bench

demo: $(VENV)/.demo
	$(BIN)/python examples/demo.py

test: $(VENV)/.test
	$(BIN)/pytest -q

# Kernels check no index, so their tests also run with numba's checks compiled in.
test-bounds: $(VENV)/.test
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(VENV)/checked-kernels $(BIN)/pytest -q tests/dsl tests/trainer

test-install: $(VENV)/.test
	$(BIN)/pytest -q tests/install/check_install.py

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/basedpyright --pythonpath $(BIN)/python
	$(BIN)/buf lint protos

protos: $(VENV)/.test
	$(BIN)/python protos/generate.py

# make bench NAME=tagging
bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks.$(NAME)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Each of these marks that an extra of pyproject.toml is installed.
.PRECIOUS: $(VENV)/.%
$(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[$*]'
	touch $@
