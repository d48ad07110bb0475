#include "withdraw.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden"))); // NOLINT

static int protection_at(uintptr_t address)
{
    uintptr_t base = (uintptr_t)&__ehdr_start;
    const ElfW(Phdr) *first = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
    for (const ElfW(Phdr) *it = first; it < first + __ehdr_start.e_phnum; it++)
        if (it->p_type == PT_LOAD && address - base - it->p_vaddr < it->p_memsz)
            return PROT_READ | (it->p_flags & PF_W ? PROT_WRITE : 0) |
                   (it->p_flags & PF_X ? PROT_EXEC : 0);
    return PROT_NONE;
}

/* The loader passes over a symbol whose value is 0. */
void withdraw_symbol(const char *name)
{
    Dl_info found;
    ElfW(Sym) *symbol = NULL;
    if (!dladdr1(dlsym(RTLD_DEFAULT, name), &found, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return;
    uintptr_t place = (uintptr_t)&symbol->st_value;
    void *page = (void *)(place - place % (uintptr_t)getpagesize());
    int protection = protection_at(place);
    // NOLINTBEGIN(clang-analyzer-security.MmapWriteExec): code on that page must stay runnable
    if (protection == PROT_NONE || mprotect(page, 1, protection | PROT_WRITE) != 0)
        return;
    symbol->st_value = 0;
    mprotect(page, 1, protection);
    // NOLINTEND(clang-analyzer-security.MmapWriteExec)
}
