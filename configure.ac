AC_PREREQ([2.69])
AC_INIT([perfgroup], [0.3.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK

PG_WARNINGS([-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes
             -Wmissing-prototypes -Wold-style-definition -Wvla -Wundef -Wpointer-arith
             -Wimplicit-fallthrough -Wduplicated-cond -Wlogical-op])

dnl These are loaded at first use, so only their headers are needed here.
PG_NEED_HEADER([perfmon/pfmlib_perf_event.h], [libpfm4-dev], [libpfm-devel])
PG_UNLESS_WITHOUT([hwloc], [--place, --membind and topology],
                  [PG_NEED_HEADER([hwloc.h], [libhwloc-dev], [hwloc-devel])])
PG_UNLESS_WITHOUT([libdw], [profile, top and study --profile],
                  [PG_NEED_HEADER([elfutils/libdwfl.h], [libdw-dev], [elfutils-devel])
                   PG_NEED_HEADER([zstd.h], [libzstd-dev], [libzstd-devel])
                   PG_NEED_LIBIBERTY])
PG_UNLESS_WITHOUT([ncurses], [the full screen of top],
                  [PG_NEED_HEADER([curses.h], [libncurses-dev], [ncurses-devel])])
PG_UNLESS_WITHOUT([cairo], [figures as PDF],
                  [PG_NEED_HEADER([cairo/cairo-pdf.h], [libcairo2-dev], [cairo-devel])])
PG_UNLESS_WITHOUT([traceevent], [the exact causes of why],
                  [PG_NEED_HEADER([traceevent/event-parse.h], [libtraceevent-dev], [libtraceevent-devel])])
PG_NEED_LIBRARY([config], [config_init], [libconfig.h], [libconfig-dev], [libconfig-devel])
PG_NEED_LIBRARY([jansson], [json_sprintf], [jansson.h], [libjansson-dev], [jansson-devel])
PG_NEED_LIBRARY([unistring], [u8_strmblen], [unistr.h], [libunistring-dev], [libunistring-devel])
PG_REPORT_MISSING
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([timer_create], [rt])

dnl Only the tests need this.
AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [:],
             [AC_MSG_WARN([make check needs cmocka: libcmocka-dev, or libcmocka-devel on Fedora])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
