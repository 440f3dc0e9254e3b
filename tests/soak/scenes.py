"""Commands to run into trouble, and what must hold whether or not they get through."""

import os
import pathlib

from harness import (CPUS, count_of, records_in, require, require_explained, require_no_survivors)

FAULTS = 500
OLD = "an earlier report\n"
WORK = ["workload", "touch:ran", f"faults:{FAULTS}"]
PINNED = ["-c", f"{CPUS[0]},{CPUS[-1]}", "-e", "page-faults", "--timeout", "30"]

SCENES = {
    "run": ["-o", "r.json", "-l", "log", *PINNED, "--", *WORK, "<", "input",
            "--", "@.", "workload", "pause"],
    "file": ["-o", "r.json", "-I", "5ms", "--record", "p.data", *PINNED, "-f", "x.cfg"],
    "queue": ["-o", "r.json", "--queue", *PINNED, *3 * ["--", *WORK]],
    "list": ["-o", "r.json", "--queue", "--jobs", "jobs", "--results", "s", *PINNED],
    "study": ["study", "-o", "r.json", "--results", "s", "--rounds", "1", "--warmup", "0", *PINNED,
              "--", *WORK, "--", "workload"],
}

EXPERIMENT = f"""workloads = ({{ command = [ {", ".join(f'"{word}"' for word in WORK)} ]; }},
    {{ command = [ "workload", "touch:ran", "say:up", "pause" ];
       background = true; ready = "up"; }});
ready_timeout = 5;
"""


def set_stage():
    for name, text in (("input", ""), ("x.cfg", EXPERIMENT), ("r.json", OLD),
                       ("jobs", 3 * f"exec {' '.join(WORK)}\n")):
        pathlib.Path(name).write_text(text)
        os.chmod(name, 0o666)


def check_count(workload):
    faults = count_of(workload, "page-faults")
    require(faults is None or FAULTS <= faults < FAULTS + 200, f"it counted {faults} page faults")


def judge(scene, ending, workloads_may_fail=False):
    """Returns how it ended."""
    require_no_survivors(allowance=10 if "out of memory" in ending.said else 0)
    report = pathlib.Path("r.json").read_text(errors="replace")
    if ending.status == 0:
        last = records_in("r.json")[-1:]
        require(last and last[0]["type"] in ("final", "study"), "it exited 0 without a report")
        if scene == "study":
            require(not last[0]["missing"], "it exited 0 with runs missing")
        elif scene == "list":
            stored = [record["type"] for record in records_in("s/jobs.jsonl")]
            require(stored == 3 * ["job"] + ["final"], f"it exited 0, and stored {stored}")
        else:
            check_count(last[0]["workloads"][0])
        return "got through"

    told = report not in ("", OLD) and records_in("r.json", may_be_torn=True)[-1:]
    if told and ending.status == 1 and (scene == "study" or workloads_may_fail):
        return "a workload failed"
    if told and scene in ("queue", "list") and '"error":' in report:
        require(ending.status in (125, 126, 127), f"it exited {ending.status}")
        return "a job could not start"
    require_explained(ending, 125, 126, 127)
    require("open files" not in ending.said or "ulimit" in ending.said, "the remedy is no help")
    if report == OLD and not os.path.exists("ran"):
        left = set(os.listdir()) - {"input", "x.cfg", "jobs", "r.json", "said", "trace", "s"}
        require(not left, f"nothing ran, and it left {left}")
        return "refused"
    return "failed"
