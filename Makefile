PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt
# project.yml calls `python`, which has to be this one.
export PATH := $(BIN):$(PATH)

.PHONY: example demo test lint benchmark

example: .venv/installed
	"$(BIN)/docrel" extract cdr assets/case.txt -o relations.tsv
	@cat relations.tsv

demo: .venv/installed
	"$(BIN)/python" -m spacy project run all

test: .venv/installed-extras
	"$(BIN)/python" -m pytest

lint: .venv/installed-extras
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

benchmark: .venv/installed
	"$(BIN)/python" -m benchmarks

.venv/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable ".[project]"
	touch $@

.venv/installed-extras: .venv/installed
	$(INSTALL) --editable ".[project,dev,transformers,scispacy]"
	touch $@
