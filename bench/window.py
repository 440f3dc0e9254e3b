"""The measuring window, from the workloads' side, beside a script around perf stat."""

import json
import shlex
import shutil
import struct
import subprocess
import time

from harness import compare, median, run, seconds, seconds_and_mebibytes, show

BOARD_BYTES = 40 + 500 * 16
TICK_US = 10


def new_board():
    with open("board", "wb") as board:
        board.write(bytes(BOARD_BYTES))


def read_board():
    with open("board", "rb") as board:
        return struct.unpack(f"{BOARD_BYTES // 8}q", board.read())


def under_perfgroup(bench, first, second):
    """Runs two probes, and returns the page faults that are reported for the second."""
    new_board()
    run("perfgroup", "-o", "r.json", "-e", "page-faults:u", "-c", "{},{}".format(*bench.cpus),
        "--", "probe", *first, "--", "probe", *second)
    with open("r.json") as report:
        return json.load(report)["workloads"][1]["counters"][0]["value"]


def under_script(bench, first, second):
    """The same as people script it. `set -m` gives each a group, and lets it take SIGINT."""
    new_board()
    lines = ["set -m"]
    for slot, words in enumerate((first, second)):
        lines.append(f"taskset -c {bench.cpus[slot]} perf stat -x, -o {slot}.csv -e page-faults:u "
                     f"probe {shlex.join(map(str, words))} & pid{slot}=$!")
    lines += ["wait $pid0", "kill -INT -$pid1", "wait", "true"]
    run("bash", "-c", "\n".join(lines), stdin=subprocess.DEVNULL, start_new_session=True)
    with open("1.csv") as report:
        counts = [line.split(",")[0] for line in report if "page-faults" in line]
    return int(counts[0]) if counts else None


def skew(bench):
    def trial(under):
        under(bench, ("start", "board", 0), ("start", "board", 1))
        return abs(read_board()[0] - read_board()[1]) / 1e3

    results = bench.interleave(200, ours=lambda: trial(under_perfgroup),
                               theirs=lambda: trial(under_script))
    compare("start skew", "us", results, "perf script")


def lag(bench):
    new_board()
    run("perfgroup", "-o", "r.json", "-e", "page-faults:u", "--", "probe", "ticker", "board", 100)
    with open("r.json") as report:
        start_up = json.load(report)["workloads"][0]["counters"][0]["value"] - 100

    def trial(under, mebibytes):
        reported = under(bench, ("first", "board", mebibytes), ("ticker", "board", 0))
        return TICK_US * max(reported - start_up - read_board()[3], 0)

    for title, mebibytes, trials in (("stop lag", 0, 100), ("stop lag, 512 MiB", 512, 20)):
        results = bench.interleave(trials, ours=lambda: trial(under_perfgroup, mebibytes),
                                   theirs=lambda: trial(under_script, mebibytes))
        compare(title, "us", results, "perf script")


def cost(bench):
    results = bench.interleave(
        300, ours=lambda: seconds("perfgroup", "-e", "page-faults", "--", "true"),
        theirs=lambda: seconds("perf", "stat", "-e", "page-faults", "true"))
    compare("whole cost of `true`", "ms", results, "perf stat", 1e3)


def switches_of(pid):
    with open(f"/proc/{pid}/status") as status:
        return sum(int(line.split()[1]) for line in status if "ctxt_switches" in line)


def wakeups(_):
    with subprocess.Popen(["perfgroup", "--", "sleep", "2.5"], stderr=subprocess.DEVNULL) as idle:
        time.sleep(0.3)
        before = switches_of(idle.pid)
        time.sleep(2)
        show("wake-ups in 2 idle seconds", "", switches_of(idle.pid) - before, peer="limit: 0")


def group_of(bench, count, *command):
    cpus = ",".join(str(bench.cpus[i % 2]) for i in range(count))
    return ["perfgroup", "--until", "all", "-c", cpus] + count * ["--", *command]


def scale(bench):
    results = bench.interleave(7, ours=lambda: seconds(*group_of(bench, 1000, "true")),
                               theirs=lambda: seconds(*group_of(bench, 100, "true")))
    show("1,000 workloads", "ms", 1e3 * median(results["ours"]), 1e3 * median(results["theirs"]),
         "100 workloads")
    results = bench.interleave(
        5, ours=lambda: seconds_and_mebibytes(*group_of(bench, 64, "true"))[1],
        theirs=lambda: seconds_and_mebibytes("perf", "stat", "-e", "page-faults", "true")[1])
    show("peak memory, 64 workloads", "MiB", median(results["ours"]), median(results["theirs"]),
         "perf stat, with one")


def restarts(bench):
    def gaps(*command):
        new_board()
        run(*command)
        times = read_board()[5:5 + 2 * 200]
        return median([start - end for end, start in zip(times[1::2], times[2::2])])

    results = bench.interleave(
        5, ours=lambda: gaps("perfgroup", "--completions", 200, "--", "probe", "life", "board"),
        theirs=lambda: gaps("taskset", "-c", bench.cpus[0], "bash", "-c",
                            "for i in {1..200}; do probe life board; done"))
    show("gap from a finish to its restart", "ms", median(results["ours"]) / 1e6,
         median(results["theirs"]) / 1e6, "a bash loop, no counters")


def queue(bench):
    jobs, fewer = max(100, round(10000 * bench.scale)), max(50, round(1000 * bench.scale))
    ours = seconds("perfgroup", "--queue", "-c", "{},{}".format(*bench.cpus), "-o", "r.json",
                   *(jobs * ["--", "true"]))
    with open("r.json") as report:
        own = sum(job["wall_ns"] for job in json.loads(report.readlines()[-1])["workloads"]) / 1e9
    show(f"overhead for each of {jobs:,} jobs", "ms", 1e3 * (2 * ours - own) / jobs,
         peer="limit: 2 ms")
    pin = "taskset -c {{= $_ = ({}, {})[slot() - 1] =}} true".format(*bench.cpus)
    theirs = seconds("parallel", "--will-cite", "-j2", pin, ":::", *range(fewer))
    show("a CPU's whole time for each `true` job", "ms", 2e3 * ours / jobs,
         2e3 * theirs / fewer, "GNU parallel, taskset")


def job_lists(bench):
    def write(count):
        with open("list", "w") as jobs:
            jobs.writelines(f"true {n}\n" for n in range(count))

    def ours(*options):
        return seconds_and_mebibytes("perfgroup", "--queue", "-c", "{},{}".format(*bench.cpus),
                                     "-o", "/dev/null", "--jobs", "list", "--results", "batch",
                                     *options)

    for count in (max(100, round(1000 * bench.scale)), max(1000, round(100000 * bench.scale))):
        write(count)
        (elapsed, peak), (_, resumed_peak) = ours(), ours("--resume")
        shutil.rmtree("batch")
        theirs = seconds_and_mebibytes("parallel", "--will-cite", "-j2", "--joblog", "log",
                                       "::::", "list")
        peer = "GNU parallel --joblog"
        show(f"peak memory for a list of {count:,} jobs", "MiB", peak, theirs[1], peer)
        show("the same, to resume it", "MiB", resumed_peak)
        show("a CPU's whole time for each", "ms", 2e3 * elapsed / count, 2e3 * theirs[0] / count,
             peer)


def cpu_seconds_of(pid):
    with open(f"/proc/{pid}/schedstat") as times:
        return int(times.read().split()[0]) / 1e9


def intervals(bench):
    busy = ["workload", "spin:1300"]

    def share(*command, endless=False):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as tool:
            time.sleep(0.2)
            before, start = cpu_seconds_of(tool.pid), time.monotonic()
            time.sleep(1)
            used = (cpu_seconds_of(tool.pid) - before) / (time.monotonic() - start)
            if endless:
                tool.kill()
        return 100 * used

    def least():
        first, second = (["taskset", "-c", str(cpu), *busy] for cpu in bench.cpus)
        with subprocess.Popen(first) as a, subprocess.Popen(second) as b:
            return share("ticks", "r.json", str(a.pid), str(b.pid), endless=True)

    def ours(report):
        return share("perfgroup", "-o", report, "-I", "10ms", "--", *busy, "--", *busy)

    results = bench.interleave(
        15, json=lambda: ours("r.json"), table=lambda: ours("r.txt"), least=least,
        theirs=lambda: share("perf", "stat", "-o", "r.csv", "-x,", "-I", "10", "-e",
                             "task-clock,cs,faults", *busy))
    for report, peer, name in (("table", "theirs", "perf stat -I, with one"),
                               ("json", "theirs", "perf stat -I, with one"),
                               ("json", "least", "its system calls alone")):
        show(f"CPU at -I 10ms, two workloads, {report}", "%", median(results[report]),
             median(results[peer]), name)


def trees(bench):
    """What it costs to follow threads and processes that end, and how much waiting is seen."""
    cpus = f"{bench.cpus[0]},{bench.cpus[0]}"
    shapes = {"4 threads": ["workload", "threads:4", "spin:250"],
              "10 processes": ["sh", "-c", "for i in $(seq 10); do workload spin:100; done"],
              "500 processes": ["sh", "-c", "for i in $(seq 500); do workload spin:1; done"]}

    def trial(command):
        run("taskset", "-c", bench.cpus[0], "perf", "stat", "-i", "-x,", "-o", "own.csv", "-e",
            "task-clock", "perfgroup", "-o", "r.json", "-c", cpus, "--", *command,
            "--", "workload", "spin:60000")
        with open("r.json") as report, open("own.csv") as own:
            tree = json.load(report)["workloads"][0]
            own_ms = next(float(line.split(",")[0]) for line in own if "task-clock" in line)
        return 1e8 * own_ms / tree["wall_ns"], tree

    for name, command in shapes.items():
        results = bench.interleave(5, ours=lambda: trial(command),
                                   lone=lambda: trial(["workload", "spin:1000"]))
        show(f"supervisor's CPU, {name}", "%", median(each[0] for each in results["ours"]),
             median(each[0] for each in results["lone"]), "with one thread")
        if command[0] == "sh":
            # One process runs at a time, so the wait is what its CPU time leaves of the wall time.
            seen = [(tree["cpu_wait_ns"] or 0) / (tree["wall_ns"] - tree["counters"][0]["value"])
                    for _, tree in results["ours"]]
            show("  of its wait was reported", "%", 100 * median(seen), peer="0: it was null")


FOR_EACH_USER = [skew, lag, cost, wakeups, scale, restarts, queue, intervals, trees]
ONCE = [job_lists]
