/* NVTX's several ways to give a name, as UTF-8. */
#ifndef FURROW_CUDA_NVTX_NAMES_H
#define FURROW_CUDA_NVTX_NAMES_H

#include "runtime/wrapper.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#define TEXT_SIZE (LIMIT_TEXT_BYTES + 8)

bool names_set_up(void);

/* Whatever the locale is. Returns `text`. */
const char *narrow(char text[TEXT_SIZE], const wchar_t *wide);

/* May use `text`. NULL if there is neither a domain nor a message. */
const char *name_of(char text[TEXT_SIZE], nvtxDomainHandle_t domain,
                    const nvtxEventAttributes_t *event);

const char *or_unnamed(const char *name);

/* The handle of a domain or of a registered string. Equal texts share one copy, for ever: equal
 * names are one domain, and a handle never dangles. */
void *keep(const char *text);

#endif
