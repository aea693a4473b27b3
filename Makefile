PYTHON ?= python3
BIN := .venv/bin

# Without bytecode, each of the hundreds of commands that the tests start would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test test-lowest test-newest test-windows lint chromium demo wheel bench train clean

test: .venv/.dev
	$(MAKE) --no-print-directory -j 2 lint chromium
	$(BIN)/pytest -q -n 2 --dist worksteal

test-lowest test-newest: chromium
	scripts/test-on $(@:test-%=%) -n 2 --dist worksteal

test-windows: .venv/.dev
	scripts/test-on windows

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chromium: .venv/.dev
	scripts/ensure-chromium

demo: .venv/.plain
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/demo

wheel: .venv/.plain
	scripts/try-install

bench: .venv/.dev
	$(BIN)/python -m bench $(if $(CORPUS),--corpus "$(CORPUS)") $(ONLY)

train: .venv/.dev
	$(BIN)/python -m training $(if $(CORPUS),--corpus "$(CORPUS)") $(ARGS)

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
