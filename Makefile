PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin

.PHONY: reproduce test lint pytest lab benchmark

reproduce: .venv/installed
	$(BIN)/pacworkbench reproduce

test: lint pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lab: .venv/installed
	$(BIN)/jupyter lab --allow-root --LabApp.default_url=/lab/tree/notebooks/tour.ipynb

benchmark: .venv/installed
	$(BIN)/python benchmarks/run.py $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS)]"
	touch $@
