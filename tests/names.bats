#!/usr/bin/env bats
# Where a profile's names come from.
# shellcheck disable=SC2016,SC2154
load common
load profiles
load servers

sample_time() { measure --record p.data --sample cpu-clock:u -- "$@"; }

# build OUTPUT FLAG...: the program of known shape, built another way.
build() {
    need gcc
    printf '#include <string.h>\n#define same(a, b) !strcmp(a, b)\n#define clock_now() 0\n' >shape.c
    grep -v '^#include "' "$BATS_TEST_DIRNAME/programs/shape.c" >>shape.c
    gcc -D_GNU_SOURCE -O1 -g -fno-inline-functions -fno-optimize-sibling-calls -fno-omit-frame-pointer \
        -Wl,--build-id "${@:2}" -o "$1" shape.c -ldl
}

@test "a changed program is never misnamed; --sysroot and separate debug files serve" {
    cp "$(type -P shape)" mine
    objcopy --only-keep-debug mine mine.debug
    objcopy --strip-all --add-gnu-debuglink=mine.debug mine
    record -- ./mine
    view flat
    is "$(samples_in shared)" 400
    mkdir -p "root$(pwd -P)"
    mv mine mine.debug "root$(pwd -P)"
    view flat
    has out 'unresolved: [0-9]+ in code whose file is missing'
    cp "$(type -P shape-frameless)" mine
    view flat
    has err 'mine is not the build that was recorded'
    lacks out shared
    has out "^mine, .*: $(jq .recording.samples r.json) samples"
    view flat --sysroot root
    is "$(samples_in shared)" 400
}

@test "Rust's names are demangled, in both schemes" {
    objcopy --redefine-sym 'shared=_ZN45_$LT$r..Wheel$LT$T$GT$$u20$as$u20$r..Spin$GT$4spin17hefc72f20d4a6b94fE' \
        --redefine-sym leaf=_RNvXCs6GmmlP4bgsG_1rINtB2_5WheelmENtB2_4Spin4spinB2_ \
        --redefine-sym outer=_Rnothing "$(type -P shape)" mine
    record -- ./mine
    view flat
    has out ' 400 +mine +<r::Wheel<T> as r::Spin>::spin$'
    has out ' 200 +mine +<r::Wheel<u32> as r::Spin>::spin$'
    has out ' 150 +mine +_Rnothing$'
}

# A timer may never hit a stub. So FAULTING(N, CALL) makes N calls, and before each it unmaps the code
# that precedes the function `loop`. The PLT lies there, and each call faults in its stub.
faulting='#include <sys/mman.h>
    extern char __ehdr_start[];
    __attribute__((aligned(65536), noinline)) int loop(const char *text);
    #define FAULTING(n, call) for (int i = 0; i < n; i++) { \
        madvise(__ehdr_start, (char *)loop - __ehdr_start, MADV_DONTNEED); sum += (call); }'

@test "a stub of the PLT has its function's name, however it is linked" {
    need gcc
    echo '__thread int a, b; int tiny(int x) { return x + 1; } int other(void) { return a + b; }' >tiny.c
    echo "$faulting"'
        int tiny(int), other(void); extern __thread int a, b;
        int loop(const char *text) { int sum = other() + a + b; FAULTING(100, tiny(i)) return !sum; }' >loop.c
    echo 'int loop(const char *); int main(void) { return loop(""); }' >main.c
    gcc -O2 -shared -fPIC tiny.c -o libtiny.so
    local flags all=("" "-s" "-Wl,-z,now")
    [[ $(uname -m) != x86_64 ]] || all+=("-fcf-protection -Wl,-z,ibtplt" -mtls-dialect=gnu2)
    for flags in "${all[@]}"; do
        # shellcheck disable=SC2086
        gcc -O2 -shared -fPIC $flags loop.c -L. -ltiny -o libloop.so
        gcc main.c -L. -lloop -ltiny -o main
        LD_LIBRARY_PATH=$PWD record -- ./main
        view flat --threshold 5
        is "$flags: $(awk '/@plt/ { print $2, $3, $4 }' out)" "$flags: 100 libloop.so tiny@plt"
    done
}

@test "so has each of a static program's, which are shorter" {
    need gcc
    echo "$faulting"'
        #include <string.h>
        int loop(const char *text) {
            int sum = 0;
            FAULTING(300, strlen(text)) FAULTING(200, !strchr(text, 1)) FAULTING(100, !memchr(text, 1, 1))
            return !sum; }
        int main(int argc, char **argv) { return loop(argv[0]); }' >main.c
    gcc -O1 -fno-builtin -static main.c -o main
    record -- ./main
    view flat --threshold 5
    is "$(awk '/@plt/ { print $2, $4 }' out | sed s/index/strchr/ | xargs)" "300 strlen@plt 200 strchr@plt 100 memchr@plt"
}

@test "a stripped program's samples are split by the functions of its .eh_frame" {
    objcopy --strip-all "$(type -P shape)" mine
    record -- ./mine
    view flat
    place_of() { nm "$(type -P shape)" | sed -n "s/^0*\(.*\) t $1\$/[mine+0x\1]/p"; }
    is "$(samples_in "$(place_of shared)") $(samples_in "$(place_of leaf)")" "400 200"
    has out 'unresolved: [0-9]+ in code without a symbol'
}

@test "inlined frames come from split DWARF, or a warning says why not" {
    build mine -gsplit-dwarf
    record --call-graph -- ./mine
    has_shape 1
    rm ./*.dwo
    view folded
    has out ';main;outer 150$'
    has err 'inlined functions in mine are not shown.*\.dwo files'
}

@test "so they do from debug sections that zstd has compressed" {
    objcopy --compress-debug-sections=zstd "$(type -P shape)" mine || skip "needs binutils 2.40"
    record --call-graph -- ./mine
    view folded
    grep -q ';outer;middle;inner 150$' out || has err 'inlined functions in mine are not shown.*zstd'
}

@test "inlined C++ functions of one name are kept apart, in a local class too" {
    need g++
    cat >x.cc <<'END'
#include <sys/mman.h>
#define INLINE __attribute__((always_inline))
#define TOUCH(n) for (int i = 0; i < n; i++) *(volatile char *)(next += 65536) = 1
static char *next;
namespace {
struct A { INLINE void run() { TOUCH(300); } };
struct B { INLINE void run() { TOUCH(200); } };
}
int main() {
    struct Local { __attribute__((noinline)) void call() { B().run(); } };
    next = (char *)mmap(0, 1 << 26, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(next, 1 << 26, MADV_NOHUGEPAGE);
    A().run();
    [&]() INLINE { TOUCH(100); }();
    Local().call();
}
END
    g++ -O1 -g -Wl,--build-id x.cc -o mine
    record -- ./mine
    view folded
    has out ';main;\(anonymous namespace\)::A::run 300$'
    has out ';main;main::\{line 14\}::operator\(\) 100$'
    has out 'Local::call.*;\(anonymous namespace\)::B::run 200$'
}

hot_script() {
    need node
    echo 'function hotLoop(n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0; return s; }
        require("fs").appendFileSync("pids", process.pid + require("os").EOL);
        for (let k = 0; k < process.argv[2]; k++) hotLoop(1e5);' >hot.js
}

@test "a JIT's code has the names in its map" {
    hot_script
    sample_time node --perf-basic-prof hot.js 500
    view flat
    mkdir -p root/tmp
    mv "/tmp/perf-$(<pids).map" map
    has out '\[anon\] +[A-Za-z]+:\*hotLoop .*hot.js'
    view flat
    has out 'unresolved: [0-9]+ in code that a JIT made; have it write /tmp/perf-PID.map'

    # As Java writes it. The later entry holds, and a line that is none is passed over.
    printf '0x0 0x7fffffffffff old\r\nnonsense\n\n0x0 0x7fffffffffff void Hot.run(int, long)\r\n0x1 0x1 far' \
        >"root/tmp/perf-$(<pids).map"
    view flat --sysroot root
    has out '\[anon\] +void Hot.run\(int, long\)$'
    lacks out ' (old|far)$'
}

@test "a JIT's names are doubted in a recording of another machine" {
    need perf
    hot_script
    perf record -q -N -o - -e cpu-clock:u -- node --perf-basic-prof hot.js 300 >p.data
    sed "s/$(uname -r)/$(uname -r | tr 0-9 1-90)/g" p.data >other.data
    perfgroup profile p.data >here 2>&1
    perfgroup profile other.data >elsewhere 2>&1
    rm "/tmp/perf-$(<pids).map"
    lacks here "a JIT's names"
    has elsewhere "a JIT's names are from this machine"
}

@test "a forked JIT has its own names, and those that it inherited" {
    need gcc
    cat >jit.c <<'END'
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
extern char __start_code[], __stop_code[];
__attribute__((section("code"), used)) static void spin(void) { for (volatile int i = 0; i < 50000000;) i++; }
static void make(char *at, const char *name) {
    char path[64];
    memcpy(at, __start_code, __stop_code - __start_code);
    __builtin___clear_cache(at, at + 256);
    sprintf(path, "root/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "a");
    fprintf(map, "%p 100 %s\n", at, name);
    fclose(map);
}
int main(void) {
    char *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    make(code, "inherited");
    int child = !fork();
    make(code + 256, child ? "childs" : "parents");
    if (!child)
        return wait(0) < 0;
    ((void (*)(void))code)();
    ((void (*)(void))code + 256)();
}
END
    gcc -O1 -fno-stack-protector jit.c -o jit
    mkdir -p root/tmp
    sample_time ./jit
    view flat --sysroot root
    has out ' inherited$'
    has out ' childs$'
    lacks out parents
}

@test "a study's profile keeps a JIT's names when the maps have gone" {
    hot_script
    cat >x.cfg <<'END'
workloads = ({ command = [ "sh", "-c", "flock -n lock true && n=300; exec node --perf-basic-prof hot.js ${n:-2000}" ]; },
    { command = [ "flock", "lock", "workload", "say:held", "pause" ]; background = true; ready = "held"; });
END
    exits 0 perfgroup study --profile --rounds 1 --warmup 0 --results s --no-pin -f x.cfg
    sed 's|.*|/tmp/perf-&.map|' pids | xargs rm
    exits 0 perfgroup report -o r.json s
    holds 'any(.mixes[0].workloads[0].functions[]; (.function | test("hotLoop")) and .solo_ns > 0 and .mix_ns > 0)'
}

@test "debuginfod is asked with --debuginfod, and never otherwise" {
    /sbin/ldconfig -p | grep -q libdebuginfod.so.1 || skip "needs libdebuginfod"
    build whole -no-pie
    objcopy --strip-all whole mine
    record --call-graph=dwarf -- ./mine

    # The protocol is plain files over HTTP. elfutils' own server cannot be kept to loopback.
    local folder
    folder=served/buildid/$(readelf -n mine | awk '/Build ID/ { print $3 }')
    mkdir -p "$folder"
    cp mine "$folder/executable"
    objcopy --only-keep-debug whole "$folder/debuginfo"
    free_port
    serve python3 -m http.server -b 127.0.0.1 -d served "$port"
    export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
    view folded
    lacks out shared
    lacks server.log GET
    view folded --debuginfod
    has out ';main;outer;middle;inner 150$'
    view pcs --debuginfod
    mv out pcs
    rm mine
    view folded --debuginfod
    has out ';main;outer;middle;inner 150$'
    view pcs --debuginfod
    cmp out pcs

    rm -r cache && cp "$(type -P shape)" "$folder/executable"
    view folded --debuginfod
    has err "is not the build that was recorded"
    rm -r cache && free_port
    DEBUGINFOD_URLS=http://127.0.0.1:$port view folded --debuginfod
    has err "debuginfod could not be asked: Connection refused"
    # The workloads keep it, though perfgroup itself must not use it.
    exits 0 perfgroup top -- sh -c 'echo "$DEBUGINFOD_URLS" >seen'
    is "$(<seen)" "$DEBUGINFOD_URLS"
    DEBUGINFOD_URLS='' refused 64 "Name one in DEBUGINFOD_URLS" profile --debuginfod p.data
}
