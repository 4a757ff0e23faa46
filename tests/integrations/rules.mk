# The real frameworks and coding agents: their environments, type checks and tests.
# Letta's server also needs PostgreSQL with pgvector, and the page's tests need chromium on PATH.

sources = $(shell find $(wildcard $(foreach name,$(1),$(addprefix python/src/band/,\
	adapters/$(name) adapters/$(name).py converters/$(name).py integrations/$(name).py))) -name '*.py')
FRAMEWORK_SOURCES := $(call sources,agno google_adk langchain langgraph letta nooa pydantic_ai strands)
CREWAI_SOURCES := $(call sources,crewai crewai_flow)
PARLANT_SOURCES := $(call sources,parlant)
CODING_SOURCES := $(call sources,claude_sdk copilot_sdk)
INTEGRATION_SOURCES := $(FRAMEWORK_SOURCES) $(CREWAI_SOURCES) $(PARLANT_SOURCES) $(CODING_SOURCES)

CODING_PROGRAMS_READY := tests/integrations/coding/node_modules/.ready

.PHONY: test-integrations test-frameworks test-crewai test-letta test-parlant test-coding test-web

test-integrations: test-coding test-frameworks test-crewai test-letta test-parlant test-web ## Test the real frameworks, coding agents and browser

test-frameworks: .venv-frameworks/.ready
	.venv-frameworks/bin/$(MYPY) --cache-dir .venv-frameworks/mypy $(FRAMEWORK_SOURCES)
	.venv-frameworks/bin/pytest -q tests/integrations/frameworks

test-crewai: .venv-crewai/.ready
	.venv-crewai/bin/$(MYPY) --cache-dir .venv-crewai/mypy $(CREWAI_SOURCES)
	.venv-crewai/bin/pytest -q tests/integrations/crewai

test-letta: .venv-frameworks/.ready .venv-letta/.ready
	.venv-frameworks/bin/pytest -q tests/integrations/letta

test-parlant: .venv-parlant/.ready
	.venv-parlant/bin/$(MYPY) --cache-dir .venv-parlant/mypy $(PARLANT_SOURCES)
	.venv-parlant/bin/pytest -q tests/integrations/parlant

test-coding: .venv-coding/.ready $(CODING_PROGRAMS_READY) $(TYPESCRIPT_BUILT)
	.venv-coding/bin/$(MYPY) --cache-dir .venv-coding/mypy $(CODING_SOURCES)
	.venv-coding/bin/pytest -q -n 2 tests/integrations/coding

test-web: $(PYTHON_READY)
	.venv/bin/pytest -q tests/integrations/web

# bun and OpenCode install their binaries with install scripts; package.json allows those two.
$(CODING_PROGRAMS_READY): tests/integrations/coding/package-lock.json
	npm ci --silent --prefix tests/integrations/coding
	@touch $@
