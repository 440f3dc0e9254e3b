"""Running out of descriptors, processes, memory and disk; and input past a stated limit."""

import os
import pathlib
import resource
import subprocess

from harness import Skip, finish, require_explained, start, trial
from scenes import SCENES, judge, set_stage

MEBIBYTE = 1 << 20


def under_limit(case):
    scene, name, value = case
    # Root has no limit on processes, and a user who has none running starts from a known number.
    user = {"user": 50000 + os.getpid() % 10000} if name == "NPROC" else {}
    with trial(f"{scene}: RLIMIT_{name} {value}"):
        set_stage()
        ending = finish(start(["perfgroup", *SCENES[scene]],
                              {getattr(resource, f"RLIMIT_{name}"): value},
                              stderr=subprocess.PIPE, **user))
        if "error while loading shared libraries" in ending.said:
            return "never reached main"
        return judge(scene, ending, workloads_may_fail=name in ("AS", "FSIZE"))


def on_small_disk(case):
    scene, kibibytes = case
    script = f"""mkdir small && mount -t tmpfs -o size={kibibytes}k none small &&
        cp input x.cfg r.json small && cd small || exit 99
        perfgroup "$@"; status=$?; cp -R . ..; cd ..; umount small; rmdir small; exit $status"""
    with trial(f"{scene}: a disk of {kibibytes} KiB"):
        set_stage()
        return judge(scene, finish(start(["unshare", "--mount", "sh", "-c", script, "sh",
                                          *SCENES[scene]])))


def ranges(seed, short, **values):
    """The short form takes every fifth value."""
    return [(scene, name, value) for name in values for scene in SCENES
            for value in values[name][seed % 5 * short::5 if short else 1]]


def limits(seed, short):
    return [(under_limit, case) for case in ranges(
        seed, short, NOFILE=range(4, 50), FSIZE=range(0, 12000, 400),
        AS=[*range(5 * MEBIBYTE, 12 * MEBIBYTE, MEBIBYTE // 4),
            *range(12 * MEBIBYTE, 60 * MEBIBYTE, 2 * MEBIBYTE)])]


def shortages(seed, short):
    if os.geteuid():
        raise Skip("needs root, to change user and to mount")
    return ([(under_limit, case) for case in ranges(seed, False, NPROC=range(1, 9))]
            + [(on_small_disk, (scene, size)) for scene in SCENES for size in (8, 12, 16, 24)])


def sweep(names):
    values = "; ".join(f"{name} = [ {', '.join(map(str, range(1000)))} ]" for name in names)
    uses = "".join(f"{{{name}}}" for name in names)
    return f'workloads = ({{ command = [ "true", "{uses}" ]; sweep = {{ {values} }}; }});'


# A name, the status, the file x, and the arguments.
EXCESSES = [
    ("an endless experiment", 64, "", "-f /dev/zero"),
    ("a large experiment", 64, "# a comment\n" * (2 * MEBIBYTE), "-f x"),
    ("a deep experiment", 64, "a = " + "(" * MEBIBYTE, "-f x"),
    ("many keys", 64, "".join(f"k{i} = 1;" for i in range(500000)), "-f x"),
    ("a long event list", 64, 'events = [ "' + "{" * MEBIBYTE + '" ];', "-f x -- true"),
    ("a long event name", 64, 'events = [ "' + "x" * 8 * MEBIBYTE + '" ];', "-f x -- true"),
    ("a long key", 64, "x" * 8 * MEBIBYTE + " = 1;", "-f x"),
    ("a vast sweep", 64, sweep("abc"), "study --mixes pairs -f x"),
    ("too many mixes", 64, "", "study --no-pin --mixes 20" + " -- true" * 40),
    ("too many rounds", 64, "", "study --rounds 1e12 -- true -- true"),
    ("a vast range of CPUs", 64, "", "-c 0-4000000000: -- true"),
    ("an endless record", 65, "", "report /dev/zero"),
    ("a deep record", 65, "[" * 8 * MEBIBYTE + "\n", "report x"),
    ("a wide record", 65, "[" + "0," * 30 * MEBIBYTE + "0]\n", "report x"),
    ("an endless recording", 65, "", "profile /dev/zero"),
    ("a recording of vast sections", 65, "PERFILE2h" + "\0" * 7 + "\x7f" * 200, "profile x"),
]


def one_excess(index):
    name, status, text, arguments = EXCESSES[index]
    with trial(name):
        pathlib.Path("x").write_text(text)
        limits = {resource.RLIMIT_AS: 1024 * MEBIBYTE, resource.RLIMIT_CPU: 10}
        require_explained(finish(start(["perfgroup", *arguments.split()], limits)), status)
        return "refused"


def excesses(*_):
    return [(one_excess, index) for index in range(len(EXCESSES))]
