#!/usr/bin/env bats
# Each way to install perfgroup gives one that works outside the checkout. Run by make check-packages.
load common

: "${TARBALL:?run these with make check-packages}"

# install_from DIR OPTION...: into ./prefix, as $installed. The sources are then gone.
install_from() {
    (cd "$1" && ./configure -q --prefix="$scratch/prefix" CFLAGS=-O0 "${@:2}" &&
        env -u MAKEFLAGS -u MAKELEVEL make -s -j "$(nproc)" install) >log 2>&1 || fail "$(tail log)"
    rm -rf "$1"
    installed=$scratch/prefix/bin/perfgroup
}

does_its_main_job() {
    exits 0 "$installed" -o r.json -c "$A,$B" -- workload faults:1000 -- workload pause
    holds '[.workloads[].outcome] == ["exited", "stopped"] and w(0).wall_ns > 0'
    exits 0 "$installed" study --rounds 2 -c "$A,$B" -o page.html -- true -- true
    has page.html '</html>'
}

# is_whole PREFIX
is_whole() {
    local name
    for name in $(subcommands) experiment; do
        exits 0 env MANPATH="$1/share/man" man "perfgroup-$name"
        has out '^NAME'
    done
    ls "$1"/share/{bash-completion/completions/perfgroup,zsh/*/_perfgroup,perfgroup/perfgroup.schema.json}
    exits 0 "$installed" --place same --record p.data -- workload spin:50
    exits 0 "$installed" profile p.data
    has out workload
}

@test "from a clone" {
    git -C "$top_srcdir" rev-parse 2>/dev/null || skip "needs a git checkout"
    git clone -q "file://$top_srcdir" clone
    autoreconf -fi clone
    install_from clone
    does_its_main_job
    is_whole prefix
}

@test "from the tarball, without the headers of what configure leaves out" {
    tar -xf "$TARBALL"
    mkdir -p poison/elfutils
    echo '#error it is not installed' | tee poison/{hwloc.h,curses.h,elf{utils/libdwfl,utils/libdw}.h}
    exits 1 perfgroup-*/configure CPPFLAGS="-I$PWD/poison"
    has err "apt-get install libhwloc-dev libdw-dev libncurses-dev"
    install_from perfgroup-* CPPFLAGS="-I$PWD/poison" --enable-werror --without-{cairo,hwloc,libdw,ncurses,traceevent}
    does_its_main_job
    holds '.shared == null'

    PATH=${installed%/*}:$PATH
    refused 125 "built --without-hwloc" --place spread -- true
    refused 125 "built --without-hwloc" --membind -- true
    refused 125 "built --without-cairo" study -o figure.pdf -- true -- true
    exits 0 perfgroup why -p $$ --duration 100ms --format json
    holds '(w(0).exact | not) and (warning("estimated") | test("built --without-traceevent"))' out
    exits 0 perfgroup check
    has out "No topology: .*--without-hwloc"
    exits 0 perfgroup --record p.data -- true
    refused 125 "built --without-libdw" profile p.data
    refused 125 "built --without-libdw" top -- true
    refused 125 "built --without-libdw" study --profile -c "$A,$B" -- true -- true
}

@test "libiberty's headers are found where Fedora has them, without a folder of their own" {
    tar -xf "$TARBALL"
    mkdir -p flat/libiberty
    cp /usr/include/libiberty/{ansidecl,demangle,libiberty}.h flat
    echo '#error Fedora has no such folder' | tee flat/libiberty/{ansidecl,demangle}.h
    exits 0 perfgroup-*/configure CPPFLAGS="-I$PWD/flat" --enable-werror
    exits 0 make src/profile/function.o
}

@test "from the Debian package, which depends on every library that is loaded" {
    local deb=("$top_builddir"/perfgroup_*.deb) library
    mkdir -p root/var/lib/dpkg/{info,updates} && touch root/var/lib/dpkg/status
    exits 0 dpkg --root=root --log=log --force-depends --force-not-root --install "${deb[0]}"
    installed=$scratch/root/usr/bin/perfgroup
    does_its_main_job
    is_whole root/usr

    dpkg-deb --field "${deb[0]}" Depends >depends
    # What one option alone needs is merely suggested.
    for library in $(strings "$installed" | grep -E '^lib.*\.so\.[0-9]+$' | grep -v debuginfod); do
        has depends "\\b$(dpkg --search "*/$(gcc -print-multiarch)/$library" | cut -d : -f 1)\\b"
    done
}
