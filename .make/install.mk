# The libraries, installation and the source tarball.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
OBJCOPY ?= objcopy
LDCONFIG ?= ldconfig

VERSION := $(shell sed -n 's/^.define CAROM_VERSION "\(.*\)"/\1/p' core/carom.h)
# Rises when a program linked with the last release could no longer run with this one.
ABI := 0

LIBRARIES := carom carom-scene
HEADERS := core/carom.h protocol/carom_scene.h
MANUALS := $(wildcard docs/carom.1)
SCENE_LIBS := -lcjson -lutf8proc
LIB := $(BUILD)/lib

# `seal` joins the prerequisites into one object, whose only global symbols are those that the
# installed headers name. Both kinds of library are made from it, so that not even the static one
# can clash with a name in the user's program.
public = nm -gP $1 | awk '$$2 != "U" { print $$1 }' | grep -Fxf $(filter %.names,$^) >$@.exports
ifeq ($(SYSTEM),Darwin)
shared = lib$1.$(VERSION).dylib
soname = lib$1.$(ABI).dylib
linker_name = lib$1.dylib
SHARED_FLAGS = -dynamiclib -install_name '$(LIBDIR)/$(call soname,$*)'
localize = $(LD) -r -exported_symbols_list $@.exports $1 -o $@
else
shared = lib$1.so.$(VERSION)
soname = lib$1.so.$(ABI)
linker_name = lib$1.so
SHARED_FLAGS = -shared -Wl,-soname,$(call soname,$*) -Wl,--no-undefined
localize = $(OBJCOPY) --keep-global-symbols=$@.exports $1 $@
endif
seal = $(CC) -r -nostdlib $(filter %.o %.a,$^) -o $@.all && $(call public,$@.all) && \
	$(call localize,$@.all)

pic = $(patsubst %.c,$(LIB)/%.o,$(filter $1,$(SOURCES)))
STATIC_LIBRARIES := $(LIBRARIES:%=$(LIB)/lib%.a)
SHARED_LIBRARIES := $(foreach name,$(LIBRARIES),$(LIB)/$(call shared,$(name)))

libraries: $(STATIC_LIBRARIES) $(SHARED_LIBRARIES)

$(LIB)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,cc,$< (library)) $(COMPILE) -fPIC -fno-semantic-interposition -fno-lto -c $< -o $@

# Each name is listed twice, since Mach-O puts an underscore before it.
$(LIB)/%.names: %.h
	@mkdir -p $(@D)
	$(Q)sed 's|//.*||' $< | grep -oE 'carom_[a-z0-9_]+' | sed 'p; s/^/_/' >$@

$(LIB)/carom.o: $(call pic,core/%) $(LIB)/core/carom.names $(BUILD)/objects
	$(Q)$(seal)

# The linker takes from this archive only what the scene files need. That includes a private copy
# of parts of the core, since libcarom does not export its model.
$(LIB)/protocol.a: $(call pic,protocol/% core/%) $(BUILD)/objects
	$(Q)rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(LIB)/carom-scene.o: $(call pic,protocol/scene/%) $(LIB)/protocol.a $(LIB)/protocol/carom_scene.names
	$(Q)$(seal)

$(STATIC_LIBRARIES): $(LIB)/lib%.a: $(LIB)/%.o
	$(call say,ar,$@) rm -f $@ && $(AR) qcs $@ $<

$(LIB)/$(call shared,carom-scene): $(LIB)/$(call shared,carom)
$(SHARED_LIBRARIES): $(LIB)/$(call shared,%): $(LIB)/%.o
	$(call say,link,$@) $(LINK) $(SHARED_FLAGS) $^ $(if $(filter %-scene,$*),$(SCENE_LIBS)) -lm -o $@

# ---- Installing ---------------------------------------------------------------------------------

# Paths under the prefix are written relative to it, so that pkg-config can relocate them.
pc_path = $(subst $(PREFIX)/,$${prefix}/,$1)
pc = printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(call pc_path,$(LIBDIR))' \
	'includedir=$(call pc_path,$(INCLUDEDIR))' '' 'Name: $1' 'Description: $2' \
	'Version: $(VERSION)' 'Cflags: -I"$${includedir}"' 'Libs: -L"$${libdir}" -l$1 -lm' $3 \
	>'$(DESTDIR)$(LIBDIR)/pkgconfig/$1.pc'

refresh_loader = $(if $(DESTDIR)$(filter-out Linux,$(SYSTEM)),, \
	[ "$$(id -u)" != 0 ] || $(LDCONFIG))

install: all libraries
	$(Q)umask 022; mkdir -p '$(DESTDIR)$(BINDIR)' '$(DESTDIR)$(LIBDIR)/pkgconfig' \
		'$(DESTDIR)$(INCLUDEDIR)' '$(DESTDIR)$(MANDIR)/man1'
	$(Q)install -m 755 $(BUILD)/carom '$(DESTDIR)$(BINDIR)'
	$(Q)$(if $(MANUALS),install -m 644 $(MANUALS) '$(DESTDIR)$(MANDIR)/man1')
	$(Q)install -m 644 $(STATIC_LIBRARIES) $(SHARED_LIBRARIES) '$(DESTDIR)$(LIBDIR)'
	$(Q)cd '$(DESTDIR)$(LIBDIR)' $(foreach name,$(LIBRARIES), \
		&& ln -sf $(call shared,$(name)) $(call soname,$(name)) \
		&& ln -sf $(call soname,$(name)) $(call linker_name,$(name)))
	@# Once installed, the headers lie side by side.
	$(Q)umask 022; for header in $(HEADERS); do \
		sed 's|include "[a-z]*/|include "|' $$header \
			>'$(DESTDIR)$(INCLUDEDIR)'/$$(basename $$header) || exit; \
	done
	$(Q)umask 022; $(call pc,carom,Deterministic 2D ball-and-bat physics)
	$(Q)umask 022; $(call pc,carom-scene,Scene files for libcarom, \
		'Requires: carom = $(VERSION)' 'Libs.private: $(SCENE_LIBS)')
	$(Q)$(refresh_loader)
	@echo 'Installed Carom $(VERSION) under $(DESTDIR)$(PREFIX).'

uninstall:
	$(Q)rm -f '$(DESTDIR)$(BINDIR)/carom' '$(DESTDIR)$(MANDIR)/man1/carom.1' \
		$(foreach header,$(notdir $(HEADERS)),'$(DESTDIR)$(INCLUDEDIR)/$(header)') \
		$(foreach name,$(LIBRARIES),$(foreach file,lib$(name).a pkgconfig/$(name).pc \
			$(call shared,$(name)) $(call soname,$(name)) $(call linker_name,$(name)), \
			'$(DESTDIR)$(LIBDIR)/$(file)'))
	$(Q)$(refresh_loader)
	@echo 'Removed Carom from $(DESTDIR)$(PREFIX).'

# ---- The tarball --------------------------------------------------------------------------------

DIST := carom-$(VERSION)
DISTRIBUTED := Makefile README.md core protocol server clients tests docs .make .ci .clang-format \
	.clang-tidy .flake8 .gitignore

dist:
	$(Q)rm -rf $(BUILD)/$(DIST) && mkdir -p $(BUILD)/$(DIST)
	$(Q)$(call find_sources,$(DISTRIBUTED),! -name '*~') | tar -cf $(BUILD)/$(DIST).tar -T -
	$(Q)cd $(BUILD) && tar -xf $(DIST).tar -C $(DIST) && \
		tar -czf $(DIST).tar.gz --owner=0 --group=0 $(DIST) && rm -r $(DIST) $(DIST).tar
	@echo 'Wrote $(BUILD)/$(DIST).tar.gz.'

CI_BACKGROUND += test-install
test-install: need-python3
	$(SUITE) $(PYTHON) -m unittest discover -v -s tests/install

.PHONY: libraries install uninstall dist test-install
