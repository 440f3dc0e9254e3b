/*
 * A reader for each tool. Each takes the last report, so a script may run a warm-up first. They
 * know a layout by its labels, and never by a version.
 */
#pragma once

#include "presets/tool_output.h"

void read_ab(struct tool_output *out);
void read_fio(struct tool_output *out);
void read_h2load(struct tool_output *out);
void read_hey(struct tool_output *out);
void read_iperf3(struct tool_output *out);
void read_k6(struct tool_output *out);
void read_memtier(struct tool_output *out);
void read_perfgroup_load(struct tool_output *out);
void read_pgbench(struct tool_output *out);
void read_redis_benchmark(struct tool_output *out);
void read_stress_ng(struct tool_output *out);
void read_sysbench(struct tool_output *out);
void read_vegeta(struct tool_output *out);
void read_wrk(struct tool_output *out);
