PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
DATA ?= examples/posts.csv
TARGET ?= sentiment
NEW ?= $(if $(filter examples/posts.csv,$(DATA)),examples/new.csv,$(DATA))
SHARED ?= ../shared

.PHONY: demo test wheel bench models

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[train,serve]"
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[transformers,ray,dev]"
	touch $@

.venv/bench-installed: .venv/dev-installed benchmarks/requirements.txt
	$(BIN)/python -m pip install --quiet -c constraints.txt -r benchmarks/requirements.txt
	touch $@

demo: .venv/installed
	$(BIN)/emojigraph train "$(DATA)" --target "$(TARGET)" -o out/model
	$(BIN)/emojigraph predict out/model "$(NEW)"
	@echo "Open $(CURDIR)/out/model/report.html in a browser."

test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4

wheel: .venv/installed
	$(BIN)/python scripts/check_wheel.py

bench: .venv/bench-installed
	$(BIN)/python benchmarks/predicting.py "$(SHARED)"
	$(BIN)/python benchmarks/speed.py "$(SHARED)"
	$(BIN)/python benchmarks/scale.py "$(SHARED)"
	$(BIN)/python benchmarks/quality.py "$(SHARED)"
	$(BIN)/python benchmarks/few_labels.py "$(SHARED)"
	$(BIN)/python benchmarks/community.py "$(SHARED)"
	$(BIN)/python benchmarks/themes.py "$(SHARED)"
	$(BIN)/python benchmarks/ranking.py "$(SHARED)"
	$(BIN)/python benchmarks/vectors.py "$(SHARED)"
	$(BIN)/python benchmarks/recipe.py "$(SHARED)"
	$(BIN)/python benchmarks/pretraining.py "$(SHARED)"
	$(BIN)/python benchmarks/ready.py "$(SHARED)"
	$(BIN)/python benchmarks/encoder_speed.py "$(SHARED)"
	$(BIN)/python benchmarks/serving.py "$(SHARED)"

models: .venv/dev-installed
	$(BIN)/python -m pip install --quiet -c constraints.txt -r recipes/requirements.txt
	$(BIN)/python recipes/rebuild.py "$(SHARED)" out/weights
