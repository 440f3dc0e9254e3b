/* elfutils, loaded at first use. */
#pragma once

#include <elfutils/libdwfl.h>

#include "base/library.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) X(dwfl_report_end) X(dwfl_report_begin_add) \
    X(dwfl_build_id_find_elf) X(dwfl_standard_find_debuginfo) X(dwfl_module_getelf) \
    X(dwfl_module_build_id) X(dwfl_module_getsymtab) X(dwfl_module_getsym_info) \
    X(dwfl_module_addrdie) X(dwfl_module_nextcu) X(dwfl_attach_state) X(dwfl_getthread_frames) \
    X(dwfl_frame_pc) X(dwfl_thread_state_registers) X(dwfl_thread_state_register_pc) \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_haspc) X(dwarf_tag) X(dwarf_attr_integrate) \
    X(dwarf_formstring) X(dwarf_formudata) X(dwarf_getsrcfiles) X(dwarf_filesrc) \
    X(dwarf_getsrc_die) X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_cu_info) \
    X(dwarf_attr) X(dwarf_formref_die) X(dwarf_getscopes_die) X(dwfl_module_info) X(elf_getphdrnum) \
    X(elf_getshdrstrndx) X(elf_nextscn) X(elf_getscn) X(elf_getdata) X(elf_strptr) \
    X(gelf_getehdr) X(gelf_getshdr) X(gelf_getsym) X(gelf_getrela) X(gelf_getphdr)
/* clang-format on */

extern struct libdw {
    LIBDW_FUNCTIONS(LIBRARY_POINTER)
} libdw;

bool libdw_load(struct error *err);

/* A session that looks for separate debug files under `sysroot`, which may be NULL. */
Dwfl *libdw_begin(const char *sysroot);

/* The section with this name, or NULL. */
Elf_Scn *libdw_section(Elf *elf, const char *name, GElf_Shdr *header);
