# Needs only Python and make. uv is installed beside the project, and builds .venv from requirements.lock.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: demo bench test test-conda test-slurm lint format lock

demo: .venv/installed
	$(BIN)/cytoloom demo

test: lint
	$(BIN)/pytest -n 2

# PARTS picks some of it, such as PARTS=targets. docs/speed.md lists them.
bench: .venv/bench
	$(BIN)/python -m benchmarks.speed $(PARTS)

test-conda test-slurm: test-%: .venv/installed
	PATH="$(CURDIR)/$(BIN):$$PATH" tests/workflow/$*.sh

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

format: .venv/installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/snakefmt Snakefile workflow

lock: $(UV)
	$(UV) pip compile --quiet --upgrade --universal --python-version 3.14 --no-header --no-annotate \
		--group dev pyproject.toml --output-file requirements.lock

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

# The Python of .python-version if this machine has it, and otherwise the one at hand.
.venv/installed: requirements.lock pyproject.toml .python-version | $(UV)
	$(UV) venv --quiet --allow-existing --python "$$($(UV) python find --system 2>/dev/null || command -v $(PYTHON))" .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode --requirements requirements.lock --editable .
	touch $@

.venv/bench: .venv/installed
	$(UV) pip install --quiet --python .venv --compile-bytecode --constraints requirements.lock --group bench
	touch $@
