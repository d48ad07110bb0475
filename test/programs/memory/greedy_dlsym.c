/* A dlsym() that allocates, as older C libraries' does, and a constructor before Furrow's. */
#include "runtime/scenario.h"

#include <dlfcn.h>

static char *from_dlsym, *before;

/* The result is that for a caller who comes just before the C library. */
void *dlsym(void *handle, const char *name)
{
    free(calloc(1, 32));
    if (!from_dlsym) {
        from_dlsym = realloc(strdup("early"), 100);
        before = malloc(500);
    }
    void *(*real)(void *, const char *) = NULL;
    for (const char *const *version = (const char *const[]){"GLIBC_2.34", "GLIBC_2.2.5", NULL};
         !real && *version; version++)
        real = (void *(*)(void *, const char *))dlvsym(RTLD_NEXT, "dlsym", *version);
    CHECK(real);
    void *found = real(handle, name);
    KEEP(found);
    return found;
}

__attribute__((constructor)) static void allocate_before_furrow(void)
{
    free(before);
    before = malloc(600);
    KEEP(before);
    free(before);
    before = malloc(700);
}

void use_early_blocks(void)
{
    from_dlsym = realloc(from_dlsym, 5000);
    CHECK(strcmp(from_dlsym, "early") == 0);
    free(before);
}
