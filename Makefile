# Each target sets up what it needs in $(VENV). It takes Python 3.11 or later and a C compiler.
PYTHON ?= python3
VENV ?= .venv
TESTS ?= tests
# The release that the encoders are tested with. See docs/install.md for its CPU build.
TORCH ?= torch==2.13.0
BIN = $(VENV)/bin
COMPILED_SOURCES = setup.py $(shell find timevec -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

.PHONY: demo test test-lowest test-contextual lint sanitize clean

demo: $(VENV)/has-demo
	$(BIN)/python examples/demo.py

test: $(VENV)/has-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(TESTS)

# The tests again, built and run with exactly the lowest versions that pyproject.toml allows.
test-lowest: export PIP_CONSTRAINT = $(abspath build/lowest.txt)
test-lowest: export PIP_BUILD_CONSTRAINT = $(PIP_CONSTRAINT)
test-lowest:
	mkdir -p build
	grep -oE '[A-Za-z0-9_.-]+>=[0-9.]+' pyproject.toml | sed 's/>=/==/' > build/lowest.txt
	$(MAKE) test VENV=$(VENV)-lowest

test-contextual: $(VENV)/has-contextual
	$(BIN)/python -m pytest tests/contextual

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd,$(COMPILED_SOURCES))
	$(BIN)/mypy

sanitize: $(VENV)/has-dev
	tools/sanitize.sh "$(abspath $(BIN))/python" $(TESTS)

clean:
	rm -rf $(VENV) $(VENV)-lowest build dist output *.egg-info
	find timevec -name '*.so' -delete

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-demo $(VENV)/has-dev: $(VENV)/has-%: pyproject.toml $(COMPILED_SOURCES) | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@

$(VENV)/has-contextual: $(VENV)/has-dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check '$(TORCH)' 'transformers>=5.0'
	touch $@
