# What each kind of user installs. docs/building.md describes them. They are made on Debian.

PACKAGES := $(BUILD)/dist
STAGE := $(BUILD)/stage
MAINTAINER ?= Carom packager <packager@example.org>
PORTABLE := carom-$(VERSION)-linux-$(shell uname -m)

packages:
	@$(DEPS) install build packages
	@$(MAKE) all
	@$(MAKE) $(EACH) package-tarball package-relink package-deb package-npm $(MORE_PACKAGES)
	@ls -1 $(PACKAGES)/*

# The Debian packages whose code ends up inside the WebAssembly engine, the program, and the
# self-contained program.
IN_WASM = wasi-libc $(call package_of,$(shell $(WASM_TARGET) -print-libgcc-file-name))
IN_PROGRAM = $(IN_WASM) $(call package_of,$(wildcard /usr/share/llhttp/llhttp.c))
IN_PORTABLE = $(IN_PROGRAM) libcjson-dev libqrencode-dev \
	$(call package_of,$(filter-out $(ARCHIVES)/%,$(STATIC_ARCHIVES)) \
		$(shell $(CC) -print-file-name=libc.a) $(shell $(CC) -print-libgcc-file-name))
package_of = $(if $1,$(sort $(shell dpkg-query -S $(realpath $1) | sed 's/:.*//')))

# ---- One self-contained program -----------------------------------------------------------------

ARCHIVES := $(abspath $(STAGE)/archives)
STATIC_NAMES = $(subst -luv,-luv_a,$(filter-out -lm,$(filter -l%,$(LIBS)))) -ljansson -lssl -lcrypto
STATIC_ARCHIVES = $(foreach name,$(STATIC_NAMES:-l%=lib%.a),$(or $(wildcard $(ARCHIVES)/$(name)), \
	$(shell $(CC) -print-file-name=$(name))))
STATIC_FLAGS := -static-pie -s -Wl,--gc-sections -pthread

$(ARCHIVES)/libqrencode.a: .make/packages/archives
	$(call say,fetch,the sources of cJSON and libqrencode) MAKEFLAGS= CC='$(CC)' $< $(ARCHIVES)

# The linker warns of each function of glibc's that could load a library, called or not.
$(STAGE)/carom: $(BUILD)/server/commands/main.o $(BUILD)/.make/packages/resolver.o $(BUILD)/all.a \
		$(ARCHIVES)/libqrencode.a
	$(call say,link,$@) $(LINK) $(STATIC_FLAGS) $(filter-out $(ARCHIVES)/%,$^) $(STATIC_ARCHIVES) \
		-lm -o $@ 2>$@.log || { cat $@.log; exit 1; }

$(STAGE)/NOTICES.txt: $(STAGE)/carom .make/packages/notices
	$(Q).make/packages/notices $(IN_PORTABLE) >$@

pack = mkdir -p $(PACKAGES) && tar -czf $(PACKAGES)/$1.tar.gz -C $(STAGE) --owner=0 --group=0 $1

package-tarball: $(STAGE)/carom $(STAGE)/NOTICES.txt
	$(Q)rm -rf $(STAGE)/$(PORTABLE) && mkdir -p $(addprefix $(STAGE)/$(PORTABLE)/,docs data)
	$(Q)cp $^ $(MANUALS) .make/packages/README.txt \
		$(addprefix server/deploy/,Containerfile compose.yaml Caddyfile carom.service) $(STAGE)/$(PORTABLE)
	$(Q)cp docs/*.md docs/*.png docs/*.json $(STAGE)/$(PORTABLE)/docs
	$(Q)$(call pack,$(PORTABLE))

# What the LGPL asks for: the sources of its libraries, and the means to link changed ones in.
RELINK := $(STAGE)/$(PORTABLE)-relink
version_of = $$(dpkg-query -W -f '$${Version}' $1)
package-relink: $(STAGE)/carom $(STAGE)/NOTICES.txt
	$(Q)rm -rf $(RELINK) && mkdir -p $(RELINK)/sources
	$(Q)cp $(STAGE)/NOTICES.txt $(BUILD)/server/commands/main.o $(BUILD)/.make/packages/resolver.o \
		$(BUILD)/all.a $(STATIC_ARCHIVES) $(RELINK)
	$(Q)cd $(RELINK) && strip -g main.o all.a && printf '%s\n' '#!/bin/sh' \
		'# Replace any of these archives with your own, and run this. cc supplies the C library.' \
		'cc $(STATIC_FLAGS) main.o resolver.o all.a $(notdir $(STATIC_ARCHIVES)) -lm "$$@" -o carom' \
		>relink && chmod +x relink
	$(Q)cd $(RELINK)/sources && cp $(ARCHIVES)/sources/qrencode_* . && \
		apt-get -qq -c $(ARCHIVES)/apt.conf source --download-only nettle=$(call version_of,nettle-dev) \
			>/dev/null && \
		apt-get -qq -o APT::Sandbox::User=$$(id -un) download glibc-source=$(call version_of,libc6-dev)
	$(Q)$(call pack,$(PORTABLE)-relink)

# ---- Debian -------------------------------------------------------------------------------------

DEBIAN := $(STAGE)/deb/$(DIST)/debian
package-deb: dist
	$(Q)rm -rf $(STAGE)/deb && mkdir -p $(STAGE)/deb $(PACKAGES)
	$(Q)tar -xzf $(BUILD)/$(DIST).tar.gz -C $(STAGE)/deb && cp -r server/deploy/debian $(DEBIAN)
	$(Q)sed -i 's/@MAINTAINER@/$(MAINTAINER)/' $(DEBIAN)/control
	$(Q)printf 'carom (%s) stable; urgency=medium\n\n  * Carom %s.\n\n -- %s  %s\n' \
		$(VERSION) $(VERSION) '$(MAINTAINER)' "$$(date -R)" >$(DEBIAN)/changelog
	$(Q).make/packages/notices --refer $(IN_PROGRAM) >$(DEBIAN)/copyright
	$(call say,dpkg,carom libcarom$(ABI) libcarom-dev) cd $(dir $(DEBIAN)) && \
		env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS DEB_BUILD_OPTIONS='noautodbgsym $(DEB_BUILD_OPTIONS)' \
		dpkg-buildpackage -b -uc -j$(JOBS) >../log 2>&1 || { cat ../log; exit 1; }
	$(Q)cp $(STAGE)/deb/*.deb $(PACKAGES)

# ---- npm ----------------------------------------------------------------------------------------

# `npm pack` calls this, and removes the folder afterwards.
NPM_DIST := clients/web/dist
npm-dist: $(BUILD)/generated/web/carom.wasm $(NODE_MODULES)
	$(Q)rm -rf $(NPM_DIST) && mkdir -p $(NPM_DIST)
	$(Q)cd clients/web && cp -r carom.js carom.mjs simulation.js table types.d.ts dist
	$(Q)cp $< $(NPM_DIST) && .make/packages/notices $(IN_WASM) >$(NPM_DIST)/NOTICES.txt
	$(Q)$(LINT_TOOLS)/tsc --allowJs --declaration --emitDeclarationOnly --strict --skipLibCheck \
		--target es2022 --lib es2023,dom,dom.iterable --module es2022 --moduleResolution bundler \
		--moduleDetection force --typeRoots /dev/null $(NPM_DIST)/carom.mjs

package-npm: $(BUILD)/generated/web/carom.wasm $(NODE_MODULES)
	$(Q)mkdir -p $(PACKAGES)
	$(call say,npm,pack) cd clients/web && MAKEFLAGS=BUILD=$(BUILD) npm pack --silent --pack-destination $(abspath $(PACKAGES)) >/dev/null

# ---- Tests: each package is tried away from the checkout ----------------------------------------

CI_EXTRAS += test-packages/npm
PACKAGE_SUITES := $(call suites,packages,test_%.py)
test-packages:
	@$(DEPS) install build test packages
	@$(MAKE) $(EACH) $(PACKAGE_SUITES)

test-packages/tarball test-packages/container: package-tarball
test-packages/relink: package-relink
test-packages/deb: package-deb
test-packages/npm: package-npm
$(PACKAGE_SUITES): test-packages/%: all
	$(SUITE) env PACKAGES=$(abspath $(PACKAGES)) PYTHONPATH=tests/system \
		$(PYTHON) -m unittest discover -v -s tests/packages -p test_$*.py

.PHONY: packages package-tarball package-relink package-deb package-npm npm-dist test-packages \
	$(PACKAGE_SUITES)
