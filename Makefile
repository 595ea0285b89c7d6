PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
HOSTS ?= .hosts

.PHONY: test hosts demo lint generated

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto --ignore tests/turns

# Whole turns of the real hosts. Needs Linux on x86-64, npm, unshare and ip.
hosts: $(VENV)/installed $(HOSTS)/installed
	EVOLVELINT_HOSTS=$(abspath $(HOSTS)) tests/turns/offline.sh $(BIN)/pytest -q -n auto tests/turns

demo: $(VENV)/installed
	sh examples/demo.sh $(abspath $(BIN))/evolvelint

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generated: $(VENV)/installed
	$(BIN)/python tools/rules_page.py > docs/rules.md
	$(BIN)/evolvelint rules --schema --no-plugins --output evolvelint/data/config.schema.json
	$(BIN)/python tools/api_listing.py tests/stored/api.txt > tests/stored/api.new
	mv tests/stored/api.new tests/stored/api.txt

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

$(HOSTS)/installed: tests/turns/hosts.txt
	npm install --prefix $(HOSTS) --ignore-scripts --no-audit --no-fund --loglevel error $$(cat $<)
	touch $@
