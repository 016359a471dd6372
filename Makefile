PYTHON ?= python3
BIN = .venv/bin

.PHONY: install demo test lint bench

install: .venv/has-analysis

demo: install
	$(BIN)/neorec demo

test: .venv/has-dev
	$(BIN)/pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-peers
	$(BIN)/python -m benchmarks.speed $(DATA)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Installs neorec with one of its extras, and again whenever the requirements change.
.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
