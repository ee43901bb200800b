PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
comma := ,
# Its name holds the extras, so that asking for others installs them.
INSTALLED := .venv/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: reproduce test lint pytest lab benchmark install

reproduce: $(INSTALLED)
	$(BIN)/pacworkbench reproduce

test: lint pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lab: $(INSTALLED)
	$(BIN)/jupyter lab --allow-root --LabApp.default_url=/lab/tree/notebooks/tour.ipynb

benchmark: $(INSTALLED)
	$(BIN)/python benchmarks/run.py $(ARGS)

install: $(INSTALLED)

IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

# An environment that is empty, or of a Python that is too old, is made again.
$(INSTALLED): pyproject.toml
	@$(BIN)/python $(IS_RECENT) 2>/dev/null && ls .venv/lib/*/site-packages/* >/dev/null 2>&1 || { \
		$(PYTHON) $(IS_RECENT) || { \
			echo "pacworkbench needs Python 3.11 or later, and $(PYTHON) is not." >&2; \
			echo "Name another, as in: make PYTHON=python3.12" >&2; exit 1; }; \
		$(PYTHON) -m venv --clear .venv; }
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(BIN)/python -m ensurepip
	$(BIN)/python -m pip install --quiet --editable ".$(if $(EXTRAS),[$(EXTRAS)])"
	touch $@
