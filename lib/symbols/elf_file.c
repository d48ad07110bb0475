#include "symbols/elf_file.h"

#include "base/hash.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

Elf *elf_file_open(const char *path, struct error *error)
{
    /* O_NONBLOCK, because opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        fail(error, "cannot open %s: %m", path);
        return NULL;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0) {
        fail(error, "cannot read %s as an executable or a shared library", path);
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

/* The stand-in for a build id, as the runtime takes it from the loaded module. */
static bool hash_unwind_index(Elf *elf, uint64_t *hash)
{
    size_t size;
    const char *file = elf_rawfile(elf, &size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_GNU_EH_FRAME && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset) {
            *hash = hash_bytes(file + segment.p_offset, segment.p_filesz);
            return true;
        }
    }
    return false;
}

bool elf_file_has_build_id(Elf *elf, const void *build_id, size_t size)
{
    const void *found;
    uint64_t hash;
    ssize_t found_size = dwelf_elf_gnu_build_id(elf, &found);
    if (found_size <= 0 && hash_unwind_index(elf, &hash)) {
        found = &hash;
        found_size = sizeof hash;
    }
    return found_size == (ssize_t)size && size > 0 && memcmp(found, build_id, size) == 0;
}

static bool find_section(Elf *elf, const char *wanted, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_strptr(elf, names, header->sh_name);
        if (name && strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

bool elf_file_has_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    return find_section(elf, name, &header);
}

enum debug_info elf_file_debug_info(Elf *elf)
{
    GElf_Shdr header;
    if (find_section(elf, ".debug_info", &header))
        return header.sh_flags & SHF_COMPRESSED ? DEBUG_INFO_COMPRESSED : DEBUG_INFO_PLAIN;
    return find_section(elf, ".zdebug_info", &header) ? DEBUG_INFO_COMPRESSED : DEBUG_INFO_NONE;
}
