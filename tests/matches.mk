BENCHES += bench-matches

$(BUILD)/tests/bench/matches.o: | need-cmocka

$(BUILD)/tests/bench/matches: %: %.o $(BUILD)/tests/support.a $(BUILD)/all.a
	$(Q)$(LINK) $^ -lcmocka $(LIBS) -o $@

bench-matches: $(BUILD)/tests/bench/matches
	$(Q)$<

.PHONY: bench-matches
