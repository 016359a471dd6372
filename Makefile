PYTHON ?= python3
WORKERS ?= 2
BIN = .venv/bin

.PHONY: install demo test lint bench chromium jars

install: .venv/has-analysis

demo: install
	$(BIN)/neorec demo

test: .venv/has-dev chromium
	$(BIN)/pytest --numprocesses=$(WORKERS) --dist=loadgroup --no-loadscope-reorder --durations=20

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-peers
	$(BIN)/python -m benchmarks.speed $(DATA)

# The tests of the web pages need a browser: the machine's own, Debian's in a container, or else
# Playwright's download, which needs no root.
ifneq ($(shell command -v chromium || command -v chromium-browser || command -v google-chrome),)
chromium:
else ifeq ($(shell id -u) $(shell grep -sx ID=debian /etc/os-release),0 ID=debian)
chromium:
	apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core
else
chromium: .venv/has-dev
	$(BIN)/playwright install --only-shell chromium
endif

# Fetches Neo4j and, if the machine has none, Java, which the first test that needs it would otherwise do.
jars: .venv/has-dev
	$(BIN)/python -c 'from neorec.localdb import Server, java; java.command(Server().release, 0)'

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Installs neorec with one of its extras, and again whenever the requirements change.
.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
