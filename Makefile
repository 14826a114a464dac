PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := "$(BIN)/uv" pip install --quiet --python .venv --constraint constraints.txt
# project.yml calls `python`, which has to be this one.
export PATH := $(BIN):$(PATH)
# uv compiles no bytecode, so Python has to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: example demo test lint benchmark gpu

example: .venv/installed
	"$(BIN)/docrel" extract biomed assets/case.txt -o relations.tsv
	@cat relations.tsv

demo: .venv/installed
	"$(BIN)/python" -m spacy project run all

test: .venv/installed-extras
	"$(BIN)/python" -m pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-extras
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

benchmark: .venv/installed
	"$(BIN)/python" -m benchmarks

# Needs cupy in .venv. Without a GPU the tests skip, and the benchmark fails.
gpu: .venv/installed-extras
	"$(BIN)/python" -m pytest tests/architectures/test_gpu.py
	"$(BIN)/python" -m benchmarks bundles graphs protocols --gpu-id 0

.venv/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --constraint constraints.txt uv
	$(INSTALL) --editable ".[project]"
	touch $@

# scispaCy asks for an older Python and NumPy, but its tokenizer and abbreviations work on these.
.venv/installed-extras: .venv/installed
	$(INSTALL) --editable ".[project,dev,documents,inception,plot,ray,transformers]"
	$(INSTALL) --no-deps scispacy
	touch $@
