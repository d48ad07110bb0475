#include "symbols/debug_file.h"

#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_DIRECTORY "/usr/lib/debug"

enum { LONGEST_BUILD_ID = 64 };

struct search {
    const void *build_id;
    ssize_t build_id_size; /* if not positive, the checksum decides */
    GElf_Word checksum;
    Elf *found;
    char *found_path;
};

/* The CRC-32 that .gnu_debuglink holds. */
static uint32_t checksum_of(Elf *elf)
{
    uint32_t table[256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    size_t size = 0;
    const unsigned char *bytes = (const unsigned char *)elf_rawfile(elf, &size);
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; i < size; i++)
        sum = table[(sum ^ bytes[i]) & 0xff] ^ sum >> 8;
    return ~sum;
}

static bool holds_debug_data(Elf *elf)
{
    return elf_file_debug_info(elf) != DEBUG_INFO_NONE || elf_file_has_section(elf, ".symtab") ||
           elf_file_has_section(elf, ".debug_str");
}

static bool is_wanted(const struct search *search, Elf *elf)
{
    /* A link may name the stripped module itself, which has the right build id too. */
    if (!elf || !holds_debug_data(elf))
        return false;
    if (search->build_id_size > 0)
        return elf_file_has_build_id(elf, search->build_id, search->build_id_size);
    return checksum_of(elf) == search->checksum;
}

__attribute__((format(printf, 2, 3))) static void try_path(struct search *search,
                                                           const char *format, ...)
{
    if (search->found)
        return;
    char *path;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&path, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    struct error ignored;
    Elf *elf = elf_file_open(path, &ignored);
    if (is_wanted(search, elf)) {
        search->found = elf;
        search->found_path = path;
    } else {
        elf_end(elf);
        free(path);
    }
}

static void try_build_id(struct search *search)
{
    if (search->build_id_size < 2 || search->build_id_size > LONGEST_BUILD_ID)
        return;
    char hex[2 * LONGEST_BUILD_ID + 1];
    for (ssize_t i = 0; i < search->build_id_size; i++)
        snprintf(hex + 2 * i, 3, "%02x", ((const unsigned char *)search->build_id)[i]);
    try_path(search, SYSTEM_DIRECTORY "/.build-id/%.2s/%s.debug", hex, hex + 2);
}

static void try_link(struct search *search, const char *linking_path, const char *link)
{
    if (link[0] == '/')
        try_path(search, "%s", link);
    char *directory = search->found ? NULL : realpath(linking_path, NULL);
    if (!directory)
        return;
    *strrchr(directory, '/') = '\0';
    try_path(search, "%s/%s", directory, link);
    try_path(search, "%s/.debug/%s", directory, link);
    try_path(search, SYSTEM_DIRECTORY "%s/%s", directory, link);
    free(directory);
}

Elf *debug_file_open(Elf *module, const char *path, char **found_path)
{
    struct search search = {};
    search.build_id_size = dwelf_elf_gnu_build_id(module, &search.build_id);
    try_build_id(&search);
    const char *link = dwelf_elf_gnu_debuglink(module, &search.checksum);
    if (link)
        try_link(&search, path, link);
    *found_path = search.found_path;
    return search.found;
}

Elf *debug_file_open_shared(Dwarf *dwarf, const char *path)
{
    struct search search = {};
    const char *link;
    search.build_id_size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &search.build_id);
    if (search.build_id_size <= 0)
        return NULL;
    try_build_id(&search);
    try_link(&search, path, link);
    free(search.found_path);
    return search.found;
}
