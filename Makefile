PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: test demo lint generated

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto

demo: $(VENV)/installed
	sh examples/demo.sh $(abspath $(BIN))/evolvelint

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generated: $(VENV)/installed
	$(BIN)/python tools/rules_page.py > docs/rules.md
	$(BIN)/python tools/api_listing.py tests/stored/api.txt > tests/stored/api.new
	mv tests/stored/api.new tests/stored/api.txt

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
