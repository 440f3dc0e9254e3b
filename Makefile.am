AM_CPPFLAGS = -I$(srcdir)/src -include config.h
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr

bin_PROGRAMS = perfgroup
perfgroup_SOURCES = src/cli/main.c
perfgroup_LDADD = libperfgroup.a
# Otherwise each forked child looks its functions up again, in the gap before a restart.
perfgroup_LDFLAGS = -Wl,-z,now

noinst_LIBRARIES = libperfgroup.a
include src/sources.am

dist_man_MANS = \
	man/perfgroup.1 man/perfgroup-check.1 man/perfgroup-list.1 man/perfgroup-run.1 \
	man/perfgroup-compare.1 man/perfgroup-place.1 \
	man/perfgroup-load.1 man/perfgroup-report.1 man/perfgroup-study.1 \
	man/perfgroup-profile.1 man/perfgroup-top.1 man/perfgroup-why.1 \
	man/perfgroup-experiment.5
dist_doc_DATA = \
	NEWS README docs/architecture.md docs/switchback.md docs/benchmarks.md docs/classic.md docs/events.md docs/formats.md \
	docs/first-study.md docs/glossary.md docs/pipelines.md docs/prediction.md docs/metrics.md docs/services.md docs/variants.md \
	docs/hooks.md docs/installing.md docs/jobs.md docs/measuring.md docs/profiles.md docs/studies.md docs/study.png \
	docs/clusters.md docs/results.md docs/statistics.md docs/testing.md docs/warnings.md \
	docs/search.md docs/watching.md docs/why.md

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = completions/perfgroup
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = completions/_perfgroup
dist_pkgdata_DATA = schema/perfgroup.schema.json

EXTRA_DIST = README.md bootstrap examples
CLEANFILES =

include tests/tests.am

EXTRA_DIST += debian

# The package is built from the tarball, and left here.
.PHONY: deb
deb: dist
	rm -rf deb && mkdir deb && tar -xf $(distdir).tar.gz -C deb
	sed -i '1s/(.*)/($(VERSION))/' deb/$(distdir)/debian/changelog
	cd deb/$(distdir) && env -u MAKEFLAGS -u MAKELEVEL DEB_BUILD_OPTIONS="terse $$DEB_BUILD_OPTIONS" \
	    dpkg-buildpackage --build=binary --no-sign
	mv deb/$(PACKAGE)_*.deb . && rm -rf deb
CLEANFILES += *.deb

EXTRA_DIST += \
	bench/deciding.py bench/harness.py bench/probe.c bench/profiles.py bench/run bench/studies.py \
	bench/switchback.py bench/ticks.c bench/volley.c bench/why.py bench/window.py
bench_programs = bench/probe bench/ticks bench/volley
CLEANFILES += $(bench_programs)

$(bench_programs): %: %.c
	$(BUILD_WORKLOAD) -static $<

# BENCH="--scale 0.2 skew lag" makes fewer trials of just those.
.PHONY: bench
bench: perfgroup $(bench_programs) $(check_SCRIPTS)
	$(srcdir)/bench/run . $(BENCH)
