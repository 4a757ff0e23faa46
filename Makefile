# Every target installs its dependencies into this directory. It requires Python 3.15, Node 26 and make.

PYTHON ?= python3
# Tests start hundreds of processes, and each would compile the libraries again.
unexport PYTHONDONTWRITEBYTECODE
HATCH := $(CURDIR)/.tools/bin/hatch
export HATCH_DATA_DIR := $(CURDIR)/.tools/hatch
BIN := .venv/bin
# Each environment type-checks the modules whose libraries it has.
MYPY := mypy --follow-imports silent

PYTHON_READY := .venv/.ready
NODE_READY := node_modules/.ready
BRIDGE_CLIENTS_READY := tests/bridges/clients/node_modules/.ready
TYPESCRIPT_BUILT := typescript/dist/.built

.PHONY: help setup demo test conformance lint format codegen codegen-check bench
.PHONY: dist test-install test-release

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

include tests/integrations/rules.mk

setup: $(PYTHON_READY) $(TYPESCRIPT_BUILT) ## Install both SDKs and the development tools

demo: setup ## Show agents working together in a room, with no account
	@$(BIN)/python examples/demo.py

test: setup $(BRIDGE_CLIENTS_READY) .venv-vendor/.ready ## Test both SDKs
	$(BIN)/pytest -q -n 3
	PATH="$(CURDIR)/$(BIN):$$PATH" npm test

conformance: setup ## Run the shared cases against both SDKs and print a table
	@$(BIN)/python -m tests.conformance

test-install: $(PYTHON_READY) ## Install each package outside the checkout, and use it
	$(BIN)/pytest -q tests/install

test-release: setup ## Run what is too slow for CI: long faults, each extra, each version, the soak
	$(BIN)/pytest -q -n 2 --maxschedchunk 1 -m release tests/faults tests/install
	$(HATCH) run versions:test
	$(BIN)/python -m tests.faults.soak

lint: setup ## Lint all code, and type-check the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(BIN)/$(MYPY) codegen $(filter-out $(INTEGRATION_SOURCES) $(STUBBED),$(PYTHON_SOURCES))
	$(BIN)/lint-imports
	npm run lint
	npm run typecheck

format: $(PYTHON_READY) $(NODE_READY) ## Format all code
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	npx biome check --write .

codegen: $(PYTHON_READY) $(NODE_READY) ## Write the generated code and docs from schema/
	$(BIN)/python -m codegen

codegen-check: $(PYTHON_READY) $(NODE_READY) ## Fail if the generated files are stale
	$(BIN)/python -m codegen --check

bench: setup $(patsubst %,.venv-%/.ready,core vendor vendor-bridges vendor-frameworks frameworks crewai parlant letta coding) $(CODING_PROGRAMS_READY) ## Measure our SDKs beside the vendor's; ARGS names measures
	@$(BIN)/python -m tests.benchmarks $(ARGS)

dist: $(NODE_READY) | $(HATCH) ## Build the wheel, the sdist and the npm tarball into dist/
	rm -rf dist
	cd python && $(HATCH) --quiet build ../dist
	npm pack --silent --pack-destination dist

PYTHON_SOURCES = $(shell find python/src -name '*.py' -o -name '*.pyi')
# A facade module is type-checked through its .pyi stub.
STUBBED = $(patsubst %.pyi,%.py,$(filter %.pyi,$(PYTHON_SOURCES)))

$(HATCH):
	$(PYTHON) -m venv --clear .tools
	.tools/bin/pip install --quiet 'hatch>=1.18.2,<2' 'uv>=0.14.1,<0.15'

MANIFESTS := hatch.toml pyproject.toml python/pyproject.toml

# Recreated, because hatch neither changes an environment's interpreter nor removes a package.
define create_environment
	rm -rf $(@D)
	$(HATCH) env create $(1)
	@touch $@
endef

$(PYTHON_READY): $(MANIFESTS) | $(HATCH)
	$(call create_environment,default)

.venv-%/.ready: $(MANIFESTS) | $(HATCH)
	$(call create_environment,$*)

$(BRIDGE_CLIENTS_READY): tests/bridges/clients/package-lock.json
	npm ci --ignore-scripts --silent --prefix tests/bridges/clients
	@touch $@

$(NODE_READY): package-lock.json
	npm ci --ignore-scripts --silent
	@touch $@

$(TYPESCRIPT_BUILT): $(NODE_READY) $(shell find typescript/src -name '*.ts')
	npm run --silent build
	@touch $@
