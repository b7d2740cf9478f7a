# Needs only Python 3.11+ and make: uv is installed into .tools, and installs the rest into .venv.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --quiet --python .tools/bin/python
# Without bytecode, each of the tests' many processes would compile every import again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow soak mutants lint format

demo: $(UV)
	$(RUN) --extra local canonlog demo

test: $(UV)
	$(RUN) pytest -q -n auto

# The real 135M model, installs from a wheel and from a git URL, Chromium, and other slow tests.
test-slow: $(UV)
	$(RUN) --extra local pytest -q -m '(real_model or install or browser or slow) and not soak'

soak: $(UV)
	$(RUN) pytest -q -s -m soak

# All of compiler/ takes hours. SAMPLE=600 tests a seeded sample.
mutants: $(UV)
	rm -rf .mutants
	$(RUN) --group mutants python tests/mutants.py .mutants $(if $(SAMPLE),--sample $(SAMPLE))

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) --extra local mypy
	$(RUN) lint-imports

format: $(UV)
	$(RUN) ruff format .
	$(RUN) ruff check --fix .

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
