PYTHON ?= python3
BIN = .venv/bin

.PHONY: install demo test lint bench chromium

install: .venv/has-analysis

demo: install
	$(BIN)/neorec demo

test: .venv/has-dev chromium
	$(BIN)/pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-peers
	$(BIN)/python -m benchmarks.speed $(DATA)

# The tests of the web pages need a browser: the machine's own, Debian's in a container, or else
# Playwright's download, which needs no root.
chromium: .venv/has-dev
	@if command -v chromium || command -v chromium-browser || command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && apt-get install -y -qq chromium; \
	else $(BIN)/playwright install --only-shell chromium; fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Installs neorec with one of its extras, and again whenever the requirements change.
.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
