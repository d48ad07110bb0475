#include "trace/spool.h"

#include "base/files.h"
#include "base/kernel.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool scratch_open(struct scratch *scratch, struct error *error)
{
    *scratch = (struct scratch){.directory = temporary_directory()};
    char *path = format_text("%s/furrow-XXXXXX", scratch->directory);
    scratch->descriptor = mkostemp(path, O_CLOEXEC);
    if (scratch->descriptor < 0 || unlink(path) != 0)
        scratch->failure = errno;
    free(path);
    return scratch_is_sound(scratch, error);
}

bool scratch_is_sound(struct scratch *scratch, struct error *error)
{
    return !scratch->failure ||
           fail(error, "cannot use a scratch file in %s: %s; TMPDIR chooses another place",
                scratch->directory, strerror(scratch->failure));
}

void scratch_close(struct scratch *scratch)
{
    close(scratch->descriptor);
}

static unsigned floor_log2(uint64_t number)
{
    return 63 - (unsigned)__builtin_clzll(number);
}

void spool_init(struct spool *spool, struct scratch *scratch, size_t item_size)
{
    *spool = (struct spool){.scratch = scratch,
                            .item_size = (uint32_t)item_size,
                            .page_shift = floor_log2(SPOOL_PAGE_SIZE / item_size)};
}

static size_t page_size(const struct spool *spool)
{
    return (size_t)spool->item_size << spool->page_shift;
}

/* Extents double in size, so that a few offsets describe any length. Unused parts are holes. */
static uint64_t page_offset(struct spool *spool, uint64_t page)
{
    unsigned extent = floor_log2(page + 1);
    if (!spool->extents[extent])
        spool->extents[extent] =
            1 + atomic_fetch_add(&spool->scratch->size, (uint64_t)page_size(spool) << extent);
    return spool->extents[extent] - 1 + (page + 1 - (1ULL << extent)) * page_size(spool);
}

static void put_away(struct spool *spool, struct spool_page *page)
{
    if (page->changed && !spool->scratch->failure) {
        ssize_t written = pwrite(spool->scratch->descriptor, page->items, page_size(spool),
                                 (off_t)page_offset(spool, page->number - 1));
        if (written != (ssize_t)page_size(spool))
            spool->scratch->failure = written < 0 ? errno : ENOSPC;
    }
    page->changed = false;
    page->number = 0;
}

void spool_turn(struct spool *spool, uint64_t number)
{
    struct spool_page *page = &spool->pages[number & 1];
    put_away(spool, page);
    if (!page->items)
        page->items = allocate(page_size(spool), 1);
    page->number = number + 1;
    if (number << spool->page_shift >= spool->count)
        return;
    if (!spool->scratch->failure && !read_at(spool->scratch->descriptor, page->items,
                                             page_size(spool), page_offset(spool, number)))
        spool->scratch->failure = errno;
    if (spool->scratch->failure)
        memset(page->items, 0, page_size(spool));
}

void spool_rest(struct spool *spool)
{
    for (size_t i = 0; i < COUNT_OF(spool->pages); i++)
        put_away(spool, &spool->pages[i]);
    spool_free(spool);
}

void spool_free(struct spool *spool)
{
    for (size_t i = 0; i < COUNT_OF(spool->pages); i++) {
        free(spool->pages[i].items);
        spool->pages[i] = (struct spool_page){};
    }
}
