# The browser tests again, in Firefox. CI runs the files that depend most on the browser.

CI_EXTRAS += test-firefox

FIREFOX_SUITES := $(BROWSER_SUITES:test-browser/%=test-firefox/%)

test-firefox: test-firefox/room

$(FIREFOX_SUITES): test-firefox/%: all $(NODE_MODULES) need-node need-firefox need-nc
	$(SUITE) env TEST_BROWSER=firefox node --test tests/browser/$*.test.js

.PHONY: test-firefox $(FIREFOX_SUITES)
