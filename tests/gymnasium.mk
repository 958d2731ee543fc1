# The training environments. Debian has no Gymnasium, so micromamba gets it from conda-forge.
# GYM_PYTHON names a Python that already has gymnasium, mypy and pip.

CI_EXTRAS += test-gymnasium lint-gymnasium
BENCHES += bench-gymnasium

GYM_PYTHON ?= $(BUILD)/gymnasium/bin/python
GYM_READY := $(filter $(BUILD)/gymnasium/%,$(GYM_PYTHON))
GYM_RUN = env PYTHONPATH=$(CURDIR)/clients/python $(GYM_PYTHON)

$(BUILD)/gymnasium/bin/python:
	@command -v micromamba >/dev/null || { echo 'Install micromamba, or set GYM_PYTHON to a' \
		'Python that has gymnasium, mypy and pip.' >&2; exit 1; }
	$(call say,conda,gymnasium) micromamba create --quiet --yes --prefix $(abspath $(BUILD)/gymnasium) \
		--override-channels --channel conda-forge 'gymnasium>=1.1' mypy pip >/dev/null

export GYM_PYTHON
gymnasium-python: $(GYM_READY)

test-gymnasium: python-engine need-redis-server $(GYM_READY)
	$(SUITE) $(GYM_RUN) -m unittest discover -v -s tests/gymnasium

lint-gymnasium: $(GYM_READY)
	$(SUITE) $(GYM_PYTHON) -m mypy --config-file .ci/mypy.ini --cache-dir $(BUILD)/mypy-gymnasium \
		clients/python/carom clients/python/examples clients/python/backend.py

bench-gymnasium: python-engine $(GYM_READY)
	$(Q)$(GYM_RUN) tests/bench/gymnasium_steps.py

.PHONY: gymnasium-python test-gymnasium lint-gymnasium bench-gymnasium
