PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

export DO_NOT_TRACK := 1
export ORT_DISABLE_TELEMETRY := 1

.PHONY: run run-subscriptions test lint install clean

run: $(INSTALLED)
	$(BIN)/dbt run
	@echo "The demo's results (simulated data) are in churn_results/activity/"

run-subscriptions: $(INSTALLED)
	$(BIN)/dbt run --target subscriptions
	@echo "The demo's results (simulated data) are in churn_results/subscriptions/"

test: lint
	$(BIN)/pytest -n 2 --dist loadscope

# sqlfluff compiles each model, and models look at the tables upstream: so build a small demo first.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/dbt run --quiet --target lint --vars '{demo_customers: 200, churn_models: [], churn_publish_dir: target/lint}'
	$(BIN)/sqlfluff lint dbt_project/models

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# Removes the demo's results, with its fits and history.
clean:
	rm -rf target logs churn_results demo_*.duckdb
