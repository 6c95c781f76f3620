# Needs only Python 3.11 or later and make. Everything else goes into .tools and .venv.
PYTHON ?= python3
UV := .tools/uv/bin/uv
BIN := .venv/bin
INSTALLED := .venv/.installed
SAM := .tools/sam/bin/sam
MINISTACK := .tools/ministack/bin/ministack
LAMBDA := .tools/lambda/.installed
LAMBDA_PYTHON := 3.13

STACK ?= newsdigest
ARCHITECTURE ?= arm64
# Shells set these two for other programs, so only `make NAME=...` counts.
BUILD_DIR = .aws-sam/$(ARCHITECTURE)
EMAIL =
MODE ?= $(if $(START)$(END),historical,weekly)
EVENT ?= events/weekly.json
THIS_MACHINE = $(if $(filter arm64 aarch64,$(shell uname -m)),arm64,x86_64)
export ARCHITECTURE
export SAM_CLI_TELEMETRY ?= 0

.PHONY: demo test lint install bench build layer deploy invoke local test-stack

demo: $(INSTALLED)
	@$(BIN)/newsdigest demo

test: $(INSTALLED)
	$(BIN)/pytest -n auto

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.week

build: $(INSTALLED) $(SAM) $(LAMBDA)
	$(SAM) build --build-dir "$(BUILD_DIR)" --parameter-overrides Architecture=$(ARCHITECTURE)

# The part of the build that SAM hands back to us, through layers/core/Makefile.
layer: $(INSTALLED) $(LAMBDA)
	$(BIN)/python scripts/build_layer.py $(ARCHITECTURE) "$(ARTIFACTS_DIR)"

deploy: build
	@$(BIN)/newsdigest deploy "$(BUILD_DIR)/template.yaml" --sam $(SAM) --architecture $(ARCHITECTURE) --stack "$(STACK)" \
		$(if $(EMAIL),--email "$(EMAIL)") $(if $(DAY),--day "$(DAY)") $(if $(HOUR),--hour "$(HOUR)") \
		$(if $(MEMORY),--memory "$(MEMORY)") $(if $(CLIENT),--client "$(CLIENT)")

invoke: $(INSTALLED)
	@$(BIN)/newsdigest invoke --stack "$(STACK)" --mode "$(MODE)" \
		$(if $(START),--start "$(START)") $(if $(END),--end "$(END)") $(if $(DRY_RUN),--dry-run)

local:
	$(MAKE) --no-print-directory build ARCHITECTURE=$(THIS_MACHINE)
	@$(BIN)/python -m tests.aws.local .aws-sam/$(THIS_MACHINE) "$(EVENT)" $(if $(RUNNER),--runner $(RUNNER))

# Slow: builds for both architectures, and deploys to an emulator.
test-stack: $(INSTALLED) $(SAM) $(LAMBDA) $(MINISTACK)
	$(BIN)/pytest -m stack tests/aws

$(INSTALLED): pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --locked --all-extras --python $(PYTHON)
	@touch $@

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet 'uv>=0.14,<0.15'

# The tools' dependencies conflict with ours and with each other's, so each has an environment of its own.
$(SAM): | $(UV)
	$(UV) venv --quiet --clear --no-project --python $(PYTHON) .tools/sam
	$(UV) pip install --quiet --python .tools/sam 'aws-sam-cli>=1.170,<1.171'

# Lambda's Python, which uv downloads if there is none: it compiles the layer, and runs it in `make local`.
$(LAMBDA): | $(UV)
	$(UV) venv --quiet --clear --no-project --python "$(LAMBDA_PYTHON)" .tools/lambda
	$(if $(filter Linux,$(shell uname)),$(UV) pip install --quiet --python .tools/lambda awslambdaric)
	@touch $@

$(MINISTACK): | $(UV)
	$(UV) venv --quiet --clear --no-project --python "$(LAMBDA_PYTHON)" .tools/ministack
	$(UV) pip install --quiet --python .tools/ministack ministack==1.5.33 aws-sam-translator==1.115.0
