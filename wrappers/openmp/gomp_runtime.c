#include "gomp_runtime.h"

#include "base/compiler.h"
#include "runtime/wrapper_heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

/* A module whose runtime is not in the global scope. */
struct user {
    struct user *next;
    uintptr_t start, end;
    const char *path;
    struct gomp_runtime runtime;
};

static const char *const names[ENTRY_COUNT] = {
#define ENTRY(shape, name, ...) #name,
#include "gomp.def"
#undef ENTRY
};

THREAD_LOCAL const struct gomp_runtime *gomp_running;

static const struct gomp_runtime *global;
static struct user *users;

bool is_in_wrappers(const void *code)
{
    extern const char __ehdr_start[] __attribute__((visibility("hidden"))); // NOLINT
    extern const char __etext[] __attribute__((visibility("hidden")));      // NOLINT
    return (uintptr_t)code - (uintptr_t)__ehdr_start < (uintptr_t)__etext - (uintptr_t)__ehdr_start;
}

/* The runtime's own library is never closed again, as its threads may outlive its users. */
static bool find_entries(struct gomp_runtime *runtime, void *scope)
{
    void *found = dlsym(scope, "GOMP_barrier");
    if (!found || is_in_wrappers(found))
        found = dlsym(scope, "omp_get_thread_num");
    Dl_info info;
    void *library =
        found && dladdr(found, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    for (enum gomp_entry entry = 0; library && entry < ENTRY_COUNT; entry++) {
        void *function = dlsym(scope, names[entry]);
        runtime->entries[entry] = (void (*)(void))(
            function && !is_in_wrappers(function) ? function : dlsym(library, names[entry]));
    }
    runtime->is_recorded = library && !dlsym(library, "__kmpc_fork_call") && openmp_is_on();
    return library;
}

/* `start` holds the address that is looked for. */
static int find_module(struct dl_phdr_info *module, size_t, void *state)
{
    struct user *user = state;
    for (const ElfW(Phdr) *it = module->dlpi_phdr; it < module->dlpi_phdr + module->dlpi_phnum;
         it++) {
        uintptr_t start = module->dlpi_addr + it->p_vaddr;
        if (it->p_type == PT_LOAD && user->start - start < it->p_memsz) {
            *user = (struct user){
                .start = start, .end = start + it->p_memsz, .path = module->dlpi_name};
            return true;
        }
    }
    return false;
}

static bool find_in_module(struct user *user)
{
    void *module = dl_iterate_phdr(find_module, user) && *user->path
                       ? dlopen(user->path, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    bool found = module && find_entries(&user->runtime, module);
    if (module)
        dlclose(module);
    return found;
}

/* The last resort is for a program whose linker dropped libgomp, as these wrappers stood in for it.
 */
static const struct gomp_runtime *look_up(const void *code)
{
    static struct user spare;
    struct user *user =
        mmap(NULL, sizeof *user, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    user = user == MAP_FAILED ? &spare : user;
    user->start = (uintptr_t)code;
    user->end = user->start + 1;
    struct user *latest = OBSERVE(users);
    if (!latest && find_entries(&user->runtime, RTLD_NEXT)) {
        PUBLISH(global, &user->runtime);
        return &user->runtime;
    }
    if (!find_in_module(user)) {
        if (latest)
            user->runtime = latest->runtime;
        else
            find_entries(&user->runtime, dlopen("libgomp.so.1", RTLD_LAZY | RTLD_GLOBAL));
    }
    user->next = latest;
    while (user != &spare && !__atomic_compare_exchange_n(&users, &user->next, user, true,
                                                          __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        continue;
    return &user->runtime;
}

const struct gomp_runtime *gomp_runtime_for(const void *code)
{
    const struct gomp_runtime *runtime = OBSERVE(global);
    if (LIKELY(runtime))
        return runtime;
    if (gomp_running && is_in_wrappers(code))
        return gomp_running;
    for (const struct user *user = OBSERVE(users); user; user = user->next)
        if ((uintptr_t)code - user->start < user->end - user->start)
            return &user->runtime;
    int saved_errno = errno;
    furrow_wrapper_heap_hide(true);
    runtime = look_up(code);
    dlerror();
    furrow_wrapper_heap_hide(false);
    errno = saved_errno;
    return runtime;
}
