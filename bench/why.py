"""`perfgroup why` beside `perf sched record`: what it costs a server, and its memory over time."""

import contextlib
import json
import math
import os
import re
import statistics
import subprocess
import time

from harness import show

CONFIGURATION = """daemon off; pid nginx.pid; error_log stderr; events {}
http { access_log off; client_body_temp_path t; fastcgi_temp_path t; proxy_temp_path t;
       scgi_temp_path t; uwsgi_temp_path t;
       server { listen 127.0.0.1:18089; location / { return 200 "hello"; } } }"""
NGINX, URL = "/usr/sbin/nginx", "http://127.0.0.1:18089/"
PERF = ["perf", "sched", "record", "-o", "sched.data"]

# Each exchange of bench/volley takes two switches, so this gives 100,000 a second.
PACE_NS = 20_000


@contextlib.contextmanager
def running(*command):
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def why(pid):
    return ["perfgroup", "why", "-p", pid, "-o", "why.json", "--duration", "1h"]


def report():
    with open("why.json") as file:
        return json.load(file)


def status_number(pid, field, file="status"):
    with open(f"/proc/{pid}/{file}") as status:
        return int(re.search(rf"^{field}:\s*(\d+)", status.read(), re.MULTILINE)[1])


def answers_a_second(worker, watcher):
    """nginx writes each answer with one call."""
    with running(*watcher) if watcher else contextlib.nullcontext():
        time.sleep(0.4)
        before, began = status_number(worker, "syscw", "io"), time.perf_counter()
        time.sleep(0.25)
        return (status_number(worker, "syscw", "io") - before) / (time.perf_counter() - began)


def loss(rates, alone):
    """In percent, and how far its 95% interval reaches."""
    logs = [math.log(rate / base) for rate, base in zip(rates, alone)]
    return (100 * (1 - math.exp(statistics.mean(logs))),
            200 * statistics.stdev(logs) / math.sqrt(len(logs)))


def why_cost(bench):
    """wrk runs on. Each round has three short spans: with perfgroup, with nothing, with perf."""
    with open("nginx.conf", "w") as file:
        file.write(CONFIGURATION)
    server, client = bench.cpus
    with running("taskset", "-c", server, NGINX, "-p", ".", "-c", "nginx.conf") as nginx:
        time.sleep(0.5)
        with open(f"/proc/{nginx.pid}/task/{nginx.pid}/children") as children:
            worker = int(children.read())
        for connections, rounds in ((64, 120), (1, 40)):
            with running("taskset", "-c", client, "wrk", "-t1", f"-c{connections}", "-d1h", URL):
                rates = bench.interleave(rounds,
                                         ours=lambda: answers_a_second(worker, why(nginx.pid)),
                                         alone=lambda: answers_a_second(worker, None),
                                         theirs=lambda: answers_a_second(worker, PERF))
            ours, theirs = (loss(rates[name], rates["alone"]) for name in ("ours", "theirs"))
            show(f"throughput lost by nginx, wrk -c{connections}", "%", ours[0], theirs[0],
                 "perf sched record; limit 3%")
            show("  how far its 95% interval reaches", "%", ours[1], theirs[1])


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
