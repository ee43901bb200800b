PYTHON ?= python3
BIN := .venv/bin

.PHONY: reproduce test lab benchmark

reproduce: .venv/installed
	$(BIN)/pacworkbench reproduce

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lab: .venv/installed
	$(BIN)/jupyter lab --allow-root --LabApp.default_url=/lab/tree/notebooks/tour.ipynb

benchmark: .venv/installed
	$(BIN)/python benchmarks/run.py $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
