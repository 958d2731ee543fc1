BENCHES += bench-matches

# For fewer, or only some games: make bench-matches MATCHES=10 GAMES="volley pinball"
MATCHES ?= 100

$(BUILD)/tests/bench/matches.o: | need-cmocka

$(BUILD)/tests/bench/matches: %: %.o $(BUILD)/tests/support.a $(BUILD)/all.a
	$(Q)$(LINK) $^ -lcmocka $(LIBS) -o $@

bench-matches: $(BUILD)/tests/bench/matches
	$(Q)$< $(MATCHES) $(GAMES)

.PHONY: bench-matches
