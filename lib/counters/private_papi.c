/* The first object in PAPI's namespace. Its functions replace the C library's for that PAPI alone;
 * the program never sees them. */
#include "counters/private_papi.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REPLACEMENT __attribute__((visibility("default")))
#define ORIGINAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

enum { HIGHEST_FIRST_DESCRIPTOR = 16384, DESCRIPTOR_LIMIT = 65536 };

/* The kernel's id of the event that PAPI believes to be behind each descriptor, or 0. */
static uint64_t event_ids[DESCRIPTOR_LIMIT];
static int highest_descriptor;

static struct perf_request last_request;
static bool cpu_is_unknown, is_setting_multiplex;
static thread_local bool keeps_old_blocks;

static uint64_t event_id(int descriptor)
{
    uint64_t id = 0;
    return ioctl(descriptor, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

/* The program may have closed the descriptor, and even opened a file of its own there. */
REPLACEMENT int close(int descriptor)
{
    if (descriptor >= 0 && descriptor < DESCRIPTOR_LIMIT && event_ids[descriptor]) {
        bool is_ours = event_id(descriptor) == event_ids[descriptor];
        event_ids[descriptor] = 0;
        if (!is_ours)
            return 0;
    }
    return ORIGINAL(close)(descriptor);
}

/* Takes only from the top quarter of the limit, so that the program keeps the rest, and so that
 * PAPI does not read the program's next file after the program has closed everything. */
static int move_out_of_reach(int low)
{
    struct rlimit files = {};
    getrlimit(RLIMIT_NOFILE, &files);
    int high =
        fcntl(low, F_DUPFD_CLOEXEC, (int)MIN(files.rlim_cur / 4 * 3, HIGHEST_FIRST_DESCRIPTOR));
    /* A number that the program closed stays taken while another thread may still read it. */
    while (high >= 0 && (high >= DESCRIPTOR_LIMIT || event_ids[high])) {
        ORIGINAL(close)(high);
        int next = high + 1;
        while (next < DESCRIPTOR_LIMIT && event_ids[next])
            next++;
        high = next < DESCRIPTOR_LIMIT ? fcntl(low, F_DUPFD_CLOEXEC, next) : -1;
    }
    ORIGINAL(close)(low);
    if (high < 0) {
        errno = EMFILE;
        return -1;
    }
    event_ids[high] = event_id(high);
    highest_descriptor = MAX(highest_descriptor, high);
    return high;
}

REPLACEMENT long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open && is_setting_multiplex)
        ((struct perf_event_attr *)words[0])->type = PERF_TYPE_SOFTWARE;
    long result =
        ORIGINAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (number != SYS_perf_event_open)
        return result;
    if (result >= 0)
        result = move_out_of_reach((int)result);
    last_request = (struct perf_request){.was_made = true, .error = result < 0 ? errno : 0};
    memcpy(&last_request.event, (const void *)words[0], PERF_ATTR_SIZE_VER0);
    return result;
}

static void close_inherited(void)
{
    for (int descriptor = 0; descriptor <= highest_descriptor; descriptor++)
        if (event_ids[descriptor])
            close(descriptor);
}

/* Components ask for RTLD_GLOBAL, which glibc does not survive outside the first namespace. */
REPLACEMENT void *dlopen(const char *path, int flags)
{
    return ORIGINAL(dlopen)(path, flags & ~RTLD_GLOBAL);
}

void *__libc_realloc(void *block, size_t size); // NOLINT

/* PAPI doubles its table of event sets while other threads read that table without a lock. */
REPLACEMENT void *realloc(void *block, size_t size)
{
    if (!keeps_old_blocks || !block)
        return __libc_realloc(block, size);
    void *larger = malloc(size);
    return larger ? memcpy(larger, block, MIN(size, malloc_usable_size(block))) : NULL;
}

static int create_eventset(int *set)
{
    keeps_old_blocks = true;
    int status = PAPI_create_eventset(set);
    keeps_old_blocks = false;
    return status;
}

/* PAPI checks its permission on a hardware event, so without a PMU it would refuse to count even
 * software events. Let it check on one of those. */
static int set_multiplex(int set)
{
    is_setting_multiplex = true;
    int status = PAPI_set_multiplex(set);
    is_setting_multiplex = false;
    return status;
}

/* PAPI hides the failure to read a multiplexed event, and gives the old value. */
static int read_multiplexed(int set, long long *values)
{
    errno = 0;
    int status = PAPI_read(set, values);
    return errno == EBADF ? PAPI_ESYS : status;
}

/* libpfm's pfm_pmu_info_t, whose header PAPI does not install. */
struct pmu_info {
    const char *name, *description;
    size_t size;
    int pmu;
    enum { PMU_OF_CORE = 1 } type;
    int event_count, first_event, longest_encoding, counter_count, fixed_counter_count;
    unsigned is_present : 1;
};

int pfm_get_pmu_info(int pmu, struct pmu_info *info);

/* As PAPI judges it: Intel's architectural events alone are not enough. */
static bool has_core_pmu(void)
{
    enum { MORE_THAN_THERE_ARE = 4096 };
    typeof(pfm_get_pmu_info) *get_info = ORIGINAL(pfm_get_pmu_info);
    for (int pmu = 0; pmu < MORE_THAN_THERE_ARE; pmu++) {
        struct pmu_info info = {.size = sizeof info};
        int status = get_info(pmu, &info);
        if (status == 0 && info.is_present && info.type == PMU_OF_CORE &&
            strcmp(info.name, "ix86arch") != 0)
            return true;
    }
    return false;
}

/* On a CPU newer than its libpfm, PAPI finds no core PMU and gives up even the kernel's generic
 * events. Let those stand in for the core's. */
REPLACEMENT int pfm_get_pmu_info(int pmu, struct pmu_info *info)
{
    enum { ANY_NUMBER = 64 };
    int status = ORIGINAL(pfm_get_pmu_info)(pmu, info);
    if (status == 0 && info->is_present && strcmp(info->name, "perf") == 0 && !has_core_pmu()) {
        cpu_is_unknown = true;
        info->type = PMU_OF_CORE;
        info->counter_count = ANY_NUMBER;
        info->fixed_counter_count = 0;
    }
    return status;
}

/* Never reused, unlike a pthread_t: PAPI frees the event sets of an ending thread by its id. */
static unsigned long thread_id(void)
{
    static _Atomic unsigned long last;
    static thread_local unsigned long id;
    if (!id)
        id = ++last;
    return id;
}

/* This C library did not start the thread, so its character tables are not set yet. */
static void welcome_thread(void)
{
    uselocale(LC_GLOBAL_LOCALE);
}

static int initialise(void)
{
    welcome_thread();
    /* Nothing frees a thread's arena here. */
    mallopt(M_ARENA_MAX, 1);
    int version = PAPI_library_init(PAPI_VER_CURRENT);
    if (version != PAPI_VER_CURRENT)
        return version < 0 ? version : PAPI_EINVAL;
    return PAPI_thread_init(thread_id);
}

#define ADDRESS(name) .name = PAPI_##name,

const struct private_papi furrow_private_papi = {.initialise = initialise,
                                                 .welcome_thread = welcome_thread,
                                                 .create_eventset = create_eventset,
                                                 .set_multiplex = set_multiplex,
                                                 .read_multiplexed = read_multiplexed,
                                                 .close_inherited = close_inherited,
                                                 .last_request = &last_request,
                                                 .cpu_is_unknown = &cpu_is_unknown,
                                                 PAPI_FUNCTIONS(ADDRESS)};
