AM_CPPFLAGS = -I$(srcdir)/src -include config.h
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr

bin_PROGRAMS = perfgroup
perfgroup_SOURCES = src/cli/main.c
perfgroup_LDADD = libperfgroup.a

noinst_LIBRARIES = libperfgroup.a
include src/sources.am

EXTRA_DIST = README.md bootstrap docs examples
CLEANFILES =

include tests/tests.am
