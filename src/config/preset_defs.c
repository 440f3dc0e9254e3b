/* Written against the tools of Debian 12. tests/presets.bats runs each. */
#include "config/preset_defs.h"

#include <stddef.h>

#define DATA(...) #__VA_ARGS__

/* clang-format off */
const struct preset_def preset_defs[] = {
    /* Errors are quick to serve. Requests that time out are left out of the latencies. */
    {"wrk", .metrics = DATA(
        throughput = { match = "^Requests/sec: +([0-9.]+)"; better = "higher"; unit = "1/s";
                       unless = "Non-2xx or 3xx"; };
        mean = { match = "^ +Latency +([0-9.]+[a-z]+)"; unit = "ns";
                 unless = "Non-2xx or 3xx|Socket errors|^ +Latency +0.00us"; };
        p50 = { match = "^ +50% +([0-9.]+[a-z]+)"; unit = "ns"; optional = true;
                unless = "Non-2xx or 3xx|Socket errors|^ +50% +0.00us"; };
        p99 = { match = "^ +99% +([0-9.]+[a-z]+)"; unit = "ns"; optional = true;
                unless = "Non-2xx or 3xx|Socket errors|^ +99% +0.00us"; };)},

    /* Its percentiles are whole milliseconds, and 0 says nothing. */
    {"ab", .metrics = DATA(
        throughput = { match = "^Requests per second: +([0-9.]+)"; better = "higher"; unit = "1/s";
                       unless = "^(Non-2xx responses|Failed requests|Write errors): +[1-9]"; };
        mean = { match = "^Time per request: +([0-9.]+) .ms. .mean.$"; unit = "ms";
                 unless = "^(Non-2xx responses|Failed requests|Write errors): +[1-9]"; };
        p50 = { match = "^ +50% +([1-9][0-9]*)$"; unit = "ms"; optional = true; };
        p99 = { match = "^ +99% +([1-9][0-9]*)$"; unit = "ms"; optional = true; };)},

    /* In full, with -q, and with --csv. It may make several tests. */
    {"redis-benchmark", .metrics = DATA(
        throughput = { match = " ([0-9.]+|inf) requests per second|^.[^,]*,.([0-9.]+|inf).,";
                       better = "higher"; unit = "1/s"; combine = "geomean";
                       unless = "^Error from server"; };
        mean = { match = "^ +([0-9.]+)( +[0-9.]+){5} *$|^.[^,]*,.[0-9.]+.,.([0-9.]+).,";
                 unit = "ms"; combine = "geomean"; optional = true; };
        p50 = { match = "^ +[0-9.]+ +[0-9.]+ +([0-9.]+)( +[0-9.]+){3} *$| p50=([0-9.]+) msec|,.([0-9.]+).,.[0-9.]+.,.[0-9.]+.,.[0-9.]+.$";
                unit = "ms"; combine = "geomean"; optional = true; };
        p99 = { match = "^ +[0-9.]+ +[0-9.]+ +[0-9.]+ +[0-9.]+ +([0-9.]+) +[0-9.]+ *$|,.([0-9.]+).,.[0-9.]+.$";
                unit = "ms"; combine = "geomean"; optional = true; };)},

    {"pgbench", .except = " (-i[a-z]*|--initialize) ", .metrics = DATA(
        throughput = { match = "^tps = ([0-9.]+)"; better = "higher"; unit = "1/s";
                       unless = "^number of failed transactions: [1-9]|Run was aborted"; };
        mean = { match = "^latency average = ([0-9.]+ ms)"; unit = "ms";
                 unless = "^number of (failed transactions|transactions skipped): [1-9]"; };)},

    /* cpu, memory, oltp_* and fileio, in this order. */
    {"sysbench", " run ", " (threads|mutex) ", .metrics = DATA(
        throughput = { match = "^ +events per second: +([0-9.]+)|^Total operations: .*[(] *([0-9.]+) per second|^ +transactions: .*[(]([0-9.]+) per sec|^ +reads/s: +([0-9.]+)|^ +writes/s: +([0-9.]+)";
                       better = "higher"; unit = "1/s"; combine = "sum"; unless = "^FATAL"; };
        mean = { match = "^ +avg: +([0-9.]*[1-9][0-9.]*)$"; unit = "ms"; optional = true; };
        p50 = { match = "^ +50th percentile: +([0-9.]*[1-9][0-9.]*)$"; unit = "ms"; optional = true; };
        p95 = { match = "^ +95th percentile: +([0-9.]*[1-9][0-9.]*)$"; unit = "ms"; optional = true; };
        p99 = { match = "^ +99th percentile: +([0-9.]*[1-9][0-9.]*)$"; unit = "ms"; optional = true; };)},

    /* Over all jobs and directions. Its text gives each latency's unit before the number. */
    {"fio", .except = " --(minimal|output[= ]|output-format[= ]terse )",
     .remedy = "Have it print its normal or JSON output", .metrics = DATA(
        throughput = { json = "jobs.*.*.iops"; match = "^ +[a-z]+ *: IOPS=([0-9.]+[kM]?),";
                       better = "higher"; unit = "1/s"; combine = "sum"; unless = "err= *[1-9]"; };
        mean = { json = "jobs.*.*.clat_ns.mean"; match = "^ +clat [(].*avg= *([0-9.]+k?),";
                 unit = "ns"; unit_match = "^ +clat [(]([a-z]+)[)]"; combine = "max";
                 optional = true; };
        p50 = { json = "jobs.*.*.clat_ns.percentile.50.000000"; match = " 50.00th=[[] *([0-9]+)";
                unit = "ns"; unit_match = "percentiles [(]([a-z]+)[)]"; combine = "max";
                optional = true; };
        p99 = { json = "jobs.*.*.clat_ns.percentile.99.000000"; match = " 99.00th=[[] *([0-9]+)";
                unit = "ns"; unit_match = "percentiles [(]([a-z]+)[)]"; combine = "max";
                optional = true; };)},

    /* Bogo operations a second of real time. Stressors differ in what one is. */
    {"stress-ng", " (-M|--metrics|--metrics-brief) ", .remedy = "Add --metrics-brief", .metrics = DATA(
        throughput = { match = "] [a-z0-9_-]+ +[0-9]+ +[0-9.]+ +[0-9.]+ +[0-9.]+ +([0-9.]+) +[0-9.]+";
                       better = "higher"; unit = "1/s"; combine = "geomean";
                       unless = "unsuccessful run"; };)},

    /* What arrived. With several streams, their sum comes last. */
    {"iperf3", " (-c|--client)", " (--logfile|--bidir|-f ?[KMGT]|--format[= ][KMGT])",
     .remedy = "Have a client print one direction, in bits", .metrics = DATA(
        throughput = { json = "end.sum_received.bits_per_second";
                       match = " ([0-9.]+ [KMGT]?)bits/sec.* receiver$"; better = "higher";
                       unit = "bit/s"; unless = "^iperf3: error"; };)},

    {"perfgroup", "^ load ", .metrics = DATA(
        throughput = { match = "^[a-z]+: ([0-9]+) [a-zA-Z]+/s "; better = "higher"; unit = "1/s"; };)},
    {0},
};
/* clang-format on */
