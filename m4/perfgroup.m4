# PG_WARNINGS(FLAGS)
# Puts those that the compiler knows into WARNING_CFLAGS, and -Werror if asked for.
AC_DEFUN([PG_WARNINGS], [
    AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
    AC_MSG_CHECKING([which warnings $CC has])
    pg_cflags=$CFLAGS
    for pg_flag in m4_normalize([$1]); do
        CFLAGS="$pg_cflags -Werror $pg_flag"
        AC_COMPILE_IFELSE([AC_LANG_SOURCE([int value;])],
                          [WARNING_CFLAGS="$WARNING_CFLAGS $pg_flag"])
    done
    CFLAGS=$pg_cflags
    AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
    AC_MSG_RESULT([$WARNING_CFLAGS])
    AC_SUBST([WARNING_CFLAGS])
])

# PG_MISSING(DEBIAN-PACKAGE, FEDORA-PACKAGE)
AC_DEFUN([PG_MISSING], [pg_debian="$pg_debian $1" pg_fedora="$pg_fedora $2"])

# PG_NEED_HEADER(HEADER, DEBIAN-PACKAGE, FEDORA-PACKAGE)
AC_DEFUN([PG_NEED_HEADER], [AC_CHECK_HEADER([$1], [], [PG_MISSING([$2], [$3])])])

# PG_NEED_LIBRARY(LIBRARY, FUNCTION, HEADER, DEBIAN-PACKAGE, FEDORA-PACKAGE)
AC_DEFUN([PG_NEED_LIBRARY], [
    AC_CHECK_HEADER([$3], [AC_SEARCH_LIBS([$2], [$1], [], [PG_MISSING([$4], [$5])])],
                    [PG_MISSING([$4], [$5])])
])

# PG_NEED_LIBIBERTY
# Debian keeps its headers in a folder of their own, and Fedora does not.
AC_DEFUN([PG_NEED_LIBIBERTY], [
    pg_header=
    AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [pg_header=yes; break], [],
                     [#define HAVE_DECL_BASENAME 1])
    AS_IF([test -n "$pg_header"],
          [AC_SEARCH_LIBS([cplus_demangle], [iberty], [], [pg_header=])])
    AS_IF([test -z "$pg_header"], [PG_MISSING([libiberty-dev], [binutils-devel])])
])

# PG_UNLESS_WITHOUT(NAME, WHAT-NEEDS-IT, CHECKS)
# A part is left out only on request, never because its library happens to be missing.
AC_DEFUN([PG_UNLESS_WITHOUT], [
    AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $2])])
    AS_IF([test "$with_$1" = no], [pg_with=0], [pg_with=1; $3])
    AM_CONDITIONAL(m4_toupper([WITH_$1]), [test $pg_with = 1])
])

# PG_REPORT_MISSING
# Fails with the names of all the packages at once.
AC_DEFUN([PG_REPORT_MISSING], [
    AS_IF([test -n "$pg_debian"], [AC_MSG_ERROR([libraries are missing. Install them:
  Debian, Ubuntu:  apt-get install$pg_debian
  Fedora:          dnf install$pg_fedora
--without-cairo, --without-hwloc, --without-libdw, --without-ncurses and --without-traceevent
leave those out.])])
])
