BENCHES += bench-rules

$(BUILD)/tests/bench/rules: %: %.o $(BUILD)/all.a
	$(Q)$(LINK) $^ $(LIBS) -o $@

bench-rules: $(BUILD)/tests/bench/rules
	$(Q)$<

.PHONY: bench-rules
