BENCHES += bench-rules

$(BUILD)/tests/bench/rules: %: %.o $(BUILD)/all.a
	$(Q)$(LINK) $^ $(LIBS) -o $@

bench-rules: $(BUILD)/tests/bench/rules
	$(Q)$<

PINBALL_GAMES ?= 400

soak-pinball: $(BUILD)/carom
	$(Q)PINBALL_GAMES=$(PINBALL_GAMES) $(MAKE) --no-print-directory test-system/pinball

.PHONY: bench-rules soak-pinball
