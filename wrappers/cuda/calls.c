#include "calls.h"

#include "origins.h"
#include "runtime/wrapper.h"

#include <fnmatch.h>
#include <stdio.h>

#define CACHED_IDS 2048U

enum effect {
    EFFECT_OTHER,
    EFFECT_NONE,     /* gives the device no work; polling must not crowd out the origins */
    EFFECT_COMPUTES, /* leaves nothing that the host could be waiting to read */
    EFFECT_DELIVERS, /* may leave something for the host, which must then wait */
    EFFECT_SHARES,   /* lets the host read what any kernel writes */
    EFFECT_WAITS,
    EFFECT_DESTROYS,
};

/* The first match counts. */
static const struct family {
    const char *pattern;
    enum region_role role;
    enum effect effect;
} families[] = {
    {"*Synchronize", ROLE_CUDA_WAIT, EFFECT_WAITS},
    {"*GraphLaunch", ROLE_CUDA_LAUNCH, EFFECT_DELIVERS},
    {"*Graph*", ROLE_CUDA_OTHER, EFFECT_OTHER},
    {"*LaunchHostFunc", ROLE_CUDA_LAUNCH, EFFECT_DELIVERS},
    {"*StreamAddCallback", ROLE_CUDA_LAUNCH, EFFECT_DELIVERS},
    {"*Launch*", ROLE_CUDA_LAUNCH, EFFECT_COMPUTES},
    {"*Memset*", ROLE_CUDA_LAUNCH, EFFECT_COMPUTES},
    {"*Memcpy*Async", ROLE_CUDA_LAUNCH, EFFECT_DELIVERS},
    {"*Memcpy*", ROLE_CUDA_COPY, EFFECT_WAITS},
    {"*Async*", ROLE_CUDA_OTHER, EFFECT_OTHER},
    {"*[Aa]llocManaged", ROLE_CUDA_ALLOCATE, EFFECT_SHARES},
    {"*HostGetDevicePointer", ROLE_CUDA_OTHER, EFFECT_SHARES},
    {"*Query", ROLE_CUDA_OTHER, EFFECT_NONE},
    {"*Get*", ROLE_CUDA_OTHER, EFFECT_NONE},
    {"*Peek*", ROLE_CUDA_OTHER, EFFECT_NONE},
    {"*CallConfiguration", ROLE_CUDA_OTHER, EFFECT_NONE},
    {"*[Aa]lloc*", ROLE_CUDA_ALLOCATE, EFFECT_OTHER},
    {"*Free*", ROLE_CUDA_ALLOCATE, EFFECT_OTHER},
    {"*EventElapsedTime", ROLE_CUDA_OTHER, EFFECT_DELIVERS},
    {"cudaDeviceReset", ROLE_CUDA_OTHER, EFFECT_DESTROYS},
    {"cuDevicePrimaryCtxReset", ROLE_CUDA_OTHER, EFFECT_DESTROYS},
    {"cuCtxDestroy", ROLE_CUDA_OTHER, EFFECT_DESTROYS},
    {"*", ROLE_CUDA_OTHER, EFFECT_OTHER},
};

struct function {
    furrow_handle region;
    const struct family *family;
};

static thread_local struct caller {
    unsigned depth;           /* the runtime API calls the driver's */
    struct function function; /* this and the next two are of the outermost call */
    struct origin origin;
    uint32_t correlation;
    bool has_delivered; /* since the last wait */
    uint32_t wait_node; /* the last wait, if nothing has shown since that it was needed */
} caller;

static bool shares_memory;

/* "cuMemcpyDtoH_v2_ptds" is what the program calls cuMemcpyDtoH. */
static struct function describe(const char *symbol)
{
    char name[128];
    symbol += strspn(symbol, "_");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(symbol, "_"), symbol);
    const struct family *family = families;
    while (fnmatch(family->pattern, name, 0) != 0 && family->pattern[1])
        family++;
    return (struct function){furrow_wrapper_region(name, family->role), family};
}

static struct function function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                   const char *symbol)
{
    static struct function cache[2][CACHED_IDS];
    struct function *cached =
        id < CACHED_IDS ? &cache[domain == CUPTI_CB_DOMAIN_DRIVER_API][id] : NULL;
    const struct family *family = cached ? OBSERVE(cached->family) : NULL;
    if (family)
        return (struct function){OBSERVE(cached->region), family};
    struct function function = describe(symbol && *symbol ? symbol : "CUDA");
    if (cached) {
        PUBLISH(cached->region, function.region);
        PUBLISH(cached->family, function.family);
    }
    return function;
}

/* A wait looks needless if it had only kernels before it, and has another after it. */
static void follow_waits(struct caller *self, const struct family *family)
{
    self->origin.wait_node = family->effect == EFFECT_COMPUTES ? self->wait_node : NODE_ROOT;
    if (family->effect == EFFECT_SHARES)
        PUBLISH(shares_memory, true);
    if (family->effect == EFFECT_COMPUTES || family->effect == EFFECT_DELIVERS)
        self->wait_node = NODE_ROOT;
    if (family->effect == EFFECT_DELIVERS)
        self->has_delivered = true;
    if (family->effect == EFFECT_WAITS) {
        bool is_suspect = family->role == ROLE_CUDA_WAIT && !self->has_delivered &&
                          !OBSERVE(shares_memory) && self->origin.call.node != ORIGIN_PAUSED;
        self->wait_node = is_suspect ? self->origin.call.node : NODE_ROOT;
        self->has_delivered = false;
    }
}

static void enter(struct caller *self, struct function function, uint32_t correlation)
{
    self->function = function;
    self->correlation = correlation;
    furrow_wrapper_enter(function.region, NULL, furrow_wrapper_now());
    if (function.family->effect == EFFECT_NONE)
        return;
    if (!furrow_wrapper_here(&self->origin.call))
        self->origin.call.node = ORIGIN_PAUSED;
    follow_waits(self, function.family);
    origins_put(correlation, &self->origin);
}

void calls_abandon(void)
{
    if (caller.depth)
        furrow_wrapper_leave(caller.function.region, furrow_wrapper_now());
    caller.depth = 0;
}

bool calls_record(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    struct caller *self = &caller;
    if (data->callbackSite == CUPTI_API_EXIT) {
        /* The call that started the driver was entered before anybody listened. */
        if (!self->depth || --self->depth)
            return false;
        furrow_wrapper_leave(self->function.region, furrow_wrapper_now());
    } else if (self->depth++) {
        if (data->correlationId != self->correlation &&
            self->function.family->effect != EFFECT_NONE)
            origins_put(data->correlationId, &self->origin);
        return false;
    } else {
        enter(self, function_of(domain, id, data->functionName), data->correlationId);
    }
    return self->function.family->effect == EFFECT_DESTROYS;
}
