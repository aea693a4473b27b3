PYTHON ?= python3
BIN := .venv/bin

.PHONY: test lint demo wheel bench clean

test: lint
	scripts/ensure-chromium
	$(BIN)/pytest -q -n 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv/.plain
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/demo

wheel: .venv/.plain
	scripts/try-install

bench: .venv/.dev
	$(BIN)/python -m bench $(if $(CORPUS),--corpus "$(CORPUS)") $(ONLY)

clean:
	rm -rf .venv dist build

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.plain: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -e ".[all]" --group dev
	touch $@
