#!/usr/bin/env python3
"""Rewrites a pipe from `perf record` into a kind that needs other hardware, or a newer perf.

recording.py KIND <IN >OUT
  branches  each sample gains a stack of branches
  calls     each sample's callers move into a stack of branches, as with --call-graph lbr
  trace     pieces of a hardware trace come between the samples
  newer     compressed records get the type and the padding of perf 6.16
  bomb      a last record unpacks to 300 MiB
"""
import struct
import sys

SAMPLE, ATTR, AUXTRACE, COMPRESSED, COMPRESSED2 = 9, 64, 71, 81, 83
BRANCH_STACK = 1 << 11
BEFORE_CALLCHAIN = 0x103CF  # the fields of one word each
BRANCH_ANY, BRANCH_CALL_STACK = 1 << 3, 1 << 11
SAMPLE_TYPE_AT, BRANCH_TYPE_AT = 24, 72


def record(kind, misc, body):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + bytes(body)


def records(data):
    at = 16
    while at < len(data):
        kind, misc, size = struct.unpack_from("<IHH", data, at)
        yield kind, misc, bytearray(data[at + 8:at + size])
        at += size


def branch_stack(sources):
    return struct.pack("<Q", len(sources)) + b"".join(struct.pack("<3Q", s, 0, 0) for s in sources)


def with_calls(body, sample_type):
    """The chain keeps its mark of user mode, and the sample's own address."""
    at = 8 * bin(sample_type & BEFORE_CALLCHAIN).count("1")
    chain = [word for word, in struct.iter_unpack("<Q", body[at + 8:])]
    kept = struct.pack(f"<Q{len(chain[:2])}Q", len(chain[:2]), *chain[:2])
    return body[:at] + kept + branch_stack([max(address - 1, 0) for address in chain[2:]])


def bomb():
    """A zstd frame whose blocks each repeat one byte 128 Ki times."""
    block = struct.pack("<I", 128 << 13 | 2)[:3] + b"\x08"
    return b"\x28\xb5\x2f\xfd\x00\x38" + block * 2400 + b"\0" * 2


def rewrite(wanted, data):
    yield data[:16]
    sample_type = 0
    for kind, misc, body in records(data):
        if kind == ATTR and wanted in ("branches", "calls"):
            sample_type, = struct.unpack_from("<Q", body, SAMPLE_TYPE_AT)
            struct.pack_into("<Q", body, SAMPLE_TYPE_AT, sample_type | BRANCH_STACK)
            struct.pack_into("<Q", body, BRANCH_TYPE_AT,
                             BRANCH_CALL_STACK if wanted == "calls" else BRANCH_ANY)
        elif kind == SAMPLE and wanted == "branches":
            body += branch_stack([1, 2, 3])
        elif kind == SAMPLE and wanted == "calls":
            body = with_calls(body, sample_type)
        elif kind == SAMPLE and wanted == "trace":
            # Its bytes follow the record, and here they look like a sample.
            trace = record(kind, misc, body)
            yield record(AUXTRACE, 0, struct.pack("<5Q", len(trace), 0, 0, 0, 0)) + trace
        elif kind == COMPRESSED and wanted == "newer":
            kind, body = COMPRESSED2, struct.pack("<Q", len(body)) + body + bytes(-len(body) % 8)
        yield record(kind, misc, body)
    if wanted == "bomb":
        yield record(COMPRESSED, 0, bomb())


sys.stdout.buffer.writelines(rewrite(sys.argv[1], sys.stdin.buffer.read()))
