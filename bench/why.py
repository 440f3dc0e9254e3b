"""`perfgroup why` beside `perf sched record`: what it costs a server, and its memory over time."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time

from harness import median, run, show

CONFIGURATION = """daemon off; pid nginx.pid; error_log stderr; events {}
http { access_log off; client_body_temp_path t; fastcgi_temp_path t; proxy_temp_path t;
       scgi_temp_path t; uwsgi_temp_path t;
       server { listen 127.0.0.1:18089; location / { return 200 "hello"; } } }"""
PERF = ["perf", "sched", "record", "-o", "sched.data"]

# Two threads hand a byte back and forth, and spin in between to keep to 100,000 switches a second.
PACE_NS = 20_000


@contextlib.contextmanager
def running(*command):
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()


def why(pid):
    return ["perfgroup", "why", "-p", pid, "-o", "why.json", "--duration", "1h"]


def report():
    with open("why.json") as file:
        return json.load(file)


def requests_a_second(cpu, connections, watcher):
    with running(*watcher) if watcher else contextlib.nullcontext():
        time.sleep(0.5)
        said = run("taskset", "-c", cpu, "wrk", "-t1", f"-c{connections}", "-d1s",
                   "http://127.0.0.1:18089/", stdout=subprocess.PIPE).stdout.decode()
    return float(re.search(r"Requests/sec: *(\S+)", said)[1])


def why_cost(bench):
    """The loss is the median over rounds of three runs: alone, and with each of the two."""
    with open("nginx.conf", "w") as file:
        file.write(CONFIGURATION)
    server, client = bench.cpus
    with running("taskset", "-c", server, "/usr/sbin/nginx", "-p", ".", "-c", "nginx.conf") as nginx:
        for connections in (64, 1):
            rates = bench.interleave(
                30, ours=lambda: requests_a_second(client, connections, why(nginx.pid)),
                alone=lambda: requests_a_second(client, connections, None),
                theirs=lambda: requests_a_second(client, connections, PERF))
            ours, theirs = (median([100 * (1 - rate / alone) for rate, alone in
                                    zip(rates[name], rates["alone"])]) for name in ("ours", "theirs"))
            show(f"throughput lost by nginx, wrk -c{connections}", "%", ours, theirs,
                 "perf sched record; limit 3%" if connections > 1 else "perf sched record")


def status_number(pid, field):
    with open(f"/proc/{pid}/status") as status:
        return int(re.search(rf"^{field}:\s*(\d+)", status.read(), re.MULTILINE)[1])


def switches():
    with open("/proc/stat") as stat:
        return int(re.search(r"^ctxt (\d+)", stat.read(), re.MULTILINE)[1])


def why_memory(bench):
    """perf keeps every event in a file, so it gets only the first ten seconds."""
    seconds = max(600 * bench.scale, 20)
    with running("taskset", "-c", bench.cpus[0], "volley", PACE_NS) as volley:
        with running(*PERF):
            time.sleep(10)
        stored = os.path.getsize("sched.data") / 2**20 / 10 * seconds
        with running(*why(volley.pid)) as watcher:
            time.sleep(10)
            first, before = status_number(watcher.pid, "VmRSS"), switches()
            time.sleep(seconds)
            last, rate = status_number(watcher.pid, "VmRSS"), (switches() - before) / seconds
            with open(f"/proc/{watcher.pid}/schedstat") as schedstat:
                used = int(schedstat.read().split()[0]) / 1e7 / (seconds + 10)
    victim = report()["workloads"][0]
    unknown = sum(cause["wait_ns"] for cause in victim["causes"] if cause["name"] == "unknown")
    show("switches a second", "", rate)
    show("its memory at first", "MiB", first / 1024)
    show(f"growth in {seconds:.0f} s", "MiB", (last - first) / 1024, stored,
         "the file of perf sched record, from its first 10 s")
    show("its share of a CPU", "%", used)
    show("share of the wait that is unknown", "%", 100 * unknown / victim["cpu_wait_ns"])


AS_ROOT = [why_cost, why_memory]
