"""What the campaigns share: starting perfgroup, and what must hold however it ends."""

import collections
import contextlib
import ctypes
import json
import os
import pathlib
import re
import resource
import signal
import subprocess
import tempfile
import time

import schema

PATIENCE = 60
PR_SET_CHILD_SUBREAPER = 36
CPUS = sorted(os.sched_getaffinity(0))[:2]

Ending = collections.namedtuple("Ending", "status said")


class Fault(Exception):
    """Something that perfgroup must never do."""


class Skip(Exception):
    """A campaign that this machine or user cannot run."""


def require(holds, message):
    if not holds:
        raise Fault(message)


def adopt_orphans():
    """Whatever perfgroup leaves behind becomes a child of this process."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def pass_on_default_signals():
    """After `&` or nohup some are ignored, and perfgroup would lose one that came as it started.
    Unlike SIG_IGN, a handler does not outlast an exec."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def living_children():
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    listed = pathlib.Path(f"/proc/self/task/{os.getpid()}/children").read_text()
    return [int(pid) for pid in listed.split()]


def require_no_survivors(allowance=0):
    deadline = time.monotonic() + allowance
    while (survivors := living_children()) and time.monotonic() < deadline:
        time.sleep(0.005)
    require(not survivors, f"processes {survivors} survive")


@contextlib.contextmanager
def trial(what):
    """An empty working directory. A fault in it names the trial, and leaves nothing running."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        os.chdir(folder)
        try:
            yield
        except Fault as fault:
            said = pathlib.Path("said").read_text(errors="replace")[-600:]
            raise Fault(f"{what}: {fault}\n{said}") from None
        finally:
            while survivors := living_children():
                for pid in survivors:
                    os.kill(pid, signal.SIGKILL)
            os.chdir("/")


def start(command, limits=None, **options):
    def restrict():
        for kind, value in limits.items():
            resource.setrlimit(kind, (value, value))

    with open("said", "w") as said:
        return subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                stdout=subprocess.DEVNULL, process_group=0,
                                preexec_fn=restrict if limits else None,
                                **{"stderr": said, **options})


def finish(process, patience=PATIENCE):
    try:
        piped = process.communicate(timeout=patience)[1]
    except subprocess.TimeoutExpired:
        raise Fault(f"it still runs after {patience} s") from None
    if piped:
        pathlib.Path("said").write_bytes(piped)
    return Ending(process.returncode, pathlib.Path("said").read_text(errors="replace"))


def require_explained(ending, *statuses):
    """A documented status, and a last line that gives a cause and then a remedy."""
    require(ending.status in statuses, f"it exited {ending.status}")
    require(re.search(r"^perfgroup.*\w.*[.?;] .*\w.*\n\Z", ending.said, re.MULTILINE),
            f"it exited {ending.status} without a cause and a remedy")


def shape_of(value):
    """Without what the schema cannot tell apart, so that each shape is checked once."""
    if isinstance(value, dict):
        return {key: shape_of(each) for key, each in value.items()}
    if isinstance(value, list):
        return list({json.dumps(each): each for each in map(shape_of, value)}.values())
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return value
    return type(value)(max(-1, min(value, 1)))


CHECKER = schema.validator()
checked = set()


def require_valid(record):
    shape = shape_of({key: [] if key.startswith(("warning", "workloads")) else value
                      for key, value in record.items()})
    shape.get("host", {}).pop("started", None)
    for workload in record.get("workloads") or [None]:
        if workload:
            shape["workloads"] = [{**shape_of(workload), "name": "", "argv": []}]
        if (key := json.dumps(shape)) not in checked:
            problem = schema.complaint(CHECKER, shape)
            require(not problem, f"a {record['type']} record is invalid: {problem}")
            checked.add(key)


def records_in(path, may_be_torn=False):
    lines = pathlib.Path(path).read_bytes().split(b"\n") if os.path.exists(path) else [b""]
    require(may_be_torn or not lines[-1], f"{path} ends in part of a line")
    try:
        records = [json.loads(line) for line in lines[:-1]]
    except ValueError as error:
        raise Fault(f"{path} is not JSON: {error}") from None
    for record in records:
        require_valid(record)
    return records


def count_of(workload, event):
    return next(each["value"] for each in workload["counters"] if each["event"] == event)
