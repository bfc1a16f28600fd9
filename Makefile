PYTHON ?= python3
UV_VERSION = 0.14.0
BIN = .venv/bin
# cuda12 or cuda13 where there is an NVIDIA driver, else nothing.
CUDA := $(shell $(PYTHON) -m hcp.backends.devices 2>/dev/null)
SYNC = $(BIN)/uv sync --quiet --locked --inexact --extra cluster --extra applications $(CUDA:%=--extra %)
WORKFLOW = $(BIN)/hcp run
# CuPy without cuBLAS could not train, so it gets an environment of its own.
WITH_NVRTC = UV_PROJECT_ENVIRONMENT=.nvrtc $(BIN)/uv run --quiet --locked --group dev --group nvrtc
READY = .venv/ready$(CUDA)

.PHONY: paper setup smoke test test-engine test-slow test-lowest test-examples test-conda test-slurm test-arm bench gpu-report publish

paper: $(READY)
	$(WORKFLOW)

setup: $(READY)

smoke: $(READY)
	$(WORKFLOW) --configfile config/smoke.yaml

test: $(READY)
	$(SYNC) --group dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal
	$(if $(CUDA),,$(WITH_NVRTC) pytest tests/backends/test_gpu.py -k 'cupy or nvrtc')

# The tests that say whether another processor or system computes rightly.
test-engine: $(READY)
	$(SYNC) --group dev
	$(BIN)/pytest tests/engine tests/backends/test_operations.py tests/test_published.py -k 'not gpu'

test-slow test-examples test-conda test-slurm: test-%: $(READY)
	$(SYNC) --group dev
	$(BIN)/pytest -m $*

# With the lowest versions that pyproject.toml allows. The jobs' libraries matter, so it leaves out
# the tests of Snakemake's reruns and of installing.
test-lowest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .lowest
	$(BIN)/uv pip install --quiet --python .lowest --resolution lowest-direct -e '.[applications]'
	$(BIN)/uv pip install --quiet --python .lowest hypothesis playwright pytest pytest-xdist seqeval \
		snakemake-executor-plugin-cluster-generic
	.lowest/bin/pytest -n auto --maxprocesses 4 --dist worksteal --ignore tests/workflow --ignore tests/test_docs.py

# The engine's tests on an emulated Arm processor.
test-arm: $(READY)
	bash .ci/arm

# The kernels' check and the benchmark, as one file. The peers cannot be installed beside CUDA 12.
gpu-report: $(READY)
	$(if $(filter cuda13,$(CUDA)),$(SYNC) --group bench --group bench-cuda)
	bash -o pipefail -c '$(BIN)/python -u -m benchmarks gpu 2>&1 | tee gpu-report.md'

bench: $(READY)
	$(SYNC) --group bench $(if $(CUDA),--group bench-cuda)
	$(BIN)/python -m benchmarks $(ARGS)

# Replaces the published results with those of this commit, and the manual's tables with them.
# ONLY may list `paper` and names of studies. If it is empty, nothing is trained.
ONLY = all
publish: $(READY)
	$(SYNC) --group dev
	$(BIN)/python docs/publish.py $(ONLY) $(ARGS)
	$(BIN)/python docs/generate.py

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hcp needs Python 3.11 or newer: set PYTHON.")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)

$(READY): pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --no-dev --compile-bytecode
	@echo "Compiling the CPU kernels"
	@$(BIN)/python -c 'import hcp; hcp.train("ace act", iterations=1, device="cpu")'
	@touch $@
