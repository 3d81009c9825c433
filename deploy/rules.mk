# make install, make dist and make deb.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
VERSION := $(shell sed -n 's/^\#define KILN_VERSION "\(.*\)"/\1/p' core/kiln.h)
INSTALLED = $(DESTDIR)$(PREFIX)
FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@BINDIR@|$(PREFIX)/bin|; s|@VERSION@|$(VERSION)|'

.PHONY: install dist deb

# One object in which only kiln.h's names are global, so that none of Kiln's can clash with a program's own.
$(BUILD)/public/libkiln.a: $(BUILD)/libkiln.a
	@mkdir -p $(@D)
	$(LD) -r --whole-archive $< -o $(@D)/kiln.o
	objcopy --wildcard $(foreach name,'kiln_*' '_Z*' 'DW.ref.*',--keep-global-symbol=$(name)) $(@D)/kiln.o
	@rm -f $@
	$(AR) rcs $@ $(@D)/kiln.o

# The links in lib/kiln/bin take their namesakes' places for whoever puts that directory first on the PATH.
install: $(BUILD)/kiln $(BUILD)/kilnd $(BUILD)/public/libkiln.a
	install -D -m 755 -t "$(INSTALLED)/bin" $(BUILD)/kiln $(BUILD)/kilnd
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/public/libkiln.a
	install -D -m 644 -t "$(INSTALLED)/include" core/kiln.h
	install -D -m 644 -t "$(INSTALLED)/share/man/man1" deploy/man/kiln.1
	install -D -m 644 -t "$(INSTALLED)/share/man/man8" deploy/man/kilnd.8
	install -D -m 644 -t "$(INSTALLED)/share/doc/kiln" $(wildcard *.md docs/*.md) api/openapi.yaml
	install -D -m 644 deploy/completion/kiln.bash "$(INSTALLED)/share/bash-completion/completions/kiln"
	ln -sf kiln "$(INSTALLED)/share/bash-completion/completions/kilnd"
	install -D -m 644 deploy/completion/kiln.zsh "$(INSTALLED)/share/zsh/site-functions/_kiln"
	$(FILL_IN) deploy/package/kiln.pc | install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/kiln.pc"
	$(FILL_IN) deploy/systemd/kilnd.service | install -D -m 644 /dev/stdin "$(INSTALLED)/lib/systemd/system/kilnd.service"
	install -d "$(INSTALLED)/lib/kiln/bin"
	for name in dxc slangc llvm-spirv ShaderMake; do ln -sf ../../../bin/kiln "$(INSTALLED)/lib/kiln/bin/$$name"; done

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=kiln-$(VERSION)/ -o $(BUILD)/kiln-$(VERSION).tar.gz HEAD

deb: $(BUILD)/kiln $(BUILD)/kilnd $(BUILD)/public/libkiln.a
	rm -rf $(BUILD)/package
	$(MAKE) install DESTDIR=$(BUILD)/package PREFIX=/usr LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	deploy/package/build-deb $(BUILD)/package $(VERSION) $(BUILD)
