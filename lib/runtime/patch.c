#include "runtime/patch.h"

#include "runtime/hooks.h"
#include "runtime/modules.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE_BYTES 4096U

/* One byte turns a call into a comparison of the same length, so a thread that runs through the
 * site meanwhile sees one whole instruction or the other. Flags are dead at any call. */
struct site {
    struct site *next;
    const struct module *module;
    unsigned char *opcode;
    unsigned char as_call, as_comparison;
};

/* The thread that restores sites is unknown to the C library, whose locks skip their atomic
 * instructions while it believes the process to have one thread. */
static void lock(void)
{
    while (__atomic_test_and_set(&process.patch_lock, __ATOMIC_ACQUIRE))
        syscall(SYS_sched_yield);
}

static void unlock(void)
{
    __atomic_clear(&process.patch_lock, __ATOMIC_RELEASE);
}

#if defined(__x86_64__)
enum { CALL_DIRECT = 0xe8, COMPARE_IMMEDIATE = 0x3d, CALL_OR_JUMP = 0xff, COMPARE_MEMORY = 0x3b };
enum { CALL_THROUGH_MEMORY = 0x15, JUMP_THROUGH_MEMORY = 0x25, BOUND_PREFIX = 0xf2 };

/* What the last four bytes of the instruction that ends at `end` point to. */
static const unsigned char *target_before(const unsigned char *end)
{
    int32_t distance;
    memcpy(&distance, end - sizeof distance, sizeof distance);
    return end + distance;
}

static bool slot_holds_hook(const struct module *module, const unsigned char *slot)
{
    return module_holds(module, (uintptr_t)slot) && (uintptr_t)slot % sizeof(uintptr_t) == 0 &&
           is_hook(*(const uintptr_t *)slot);
}

static bool leads_to_hook(const struct module *module, const unsigned char *target)
{
    static const unsigned char branch_target[] = {0xf3, 0x0f, 0x1e, 0xfa};
    if (is_hook((uintptr_t)target))
        return true;
    if (!module_holds(module, (uintptr_t)target))
        return false;
    /* An entry of the procedure linkage table. */
    target += memcmp(target, branch_target, sizeof branch_target) == 0 ? sizeof branch_target : 0;
    target += *target == BOUND_PREFIX;
    return target[0] == CALL_OR_JUMP && target[1] == JUMP_THROUGH_MEMORY &&
           slot_holds_hook(module, target_before(target + 6));
}

/* Another thread may have removed the call already. */
static bool decode_call(struct site *site, unsigned char *end)
{
    if ((end[-5] == CALL_DIRECT || end[-5] == COMPARE_IMMEDIATE) &&
        leads_to_hook(site->module, target_before(end)))
        *site = (struct site){NULL, site->module, end - 5, CALL_DIRECT, COMPARE_IMMEDIATE};
    else if ((end[-6] == CALL_OR_JUMP || end[-6] == COMPARE_MEMORY) &&
             end[-5] == CALL_THROUGH_MEMORY && slot_holds_hook(site->module, target_before(end)))
        *site = (struct site){NULL, site->module, end - 6, CALL_OR_JUMP, COMPARE_MEMORY};
    return site->opcode;
}
#else
static bool decode_call(struct site *site, const unsigned char *end)
{
    (void)site, (void)end;
    return false;
}
#endif

/* A security policy may refuse writable code. */
static bool store(const struct site *site, unsigned char byte)
{
    void *page = (void *)((uintptr_t)site->opcode / PAGE_BYTES * PAGE_BYTES);
    if (*site->opcode == byte)
        return true;
    if (syscall(SYS_mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    PUBLISH(*site->opcode, byte);
    syscall(SYS_mprotect, page, PAGE_BYTES, PROT_READ | PROT_EXEC);
    return true;
}

/* A site that is removed must be on its function's list, or it could never be put back. */
static bool remember(const struct site *site, struct definition *function)
{
    pthread_mutex_lock(&process.lock);
    const struct site *listed = function->sites;
    while (listed && (listed->opcode != site->opcode || listed->module != site->module))
        listed = listed->next;
    struct site *copy = listed ? NULL : take_forever(sizeof *copy);
    if (copy) {
        *copy = *site;
        copy->next = function->sites;
        PUBLISH(function->sites, copy);
    }
    pthread_mutex_unlock(&process.lock);
    return listed || copy;
}

bool patch_remove_call(const struct call *call, struct definition *function)
{
    struct site site = {.module = is_tail_jump(call) ? NULL : module_at(call->pc)};
    if (!site.module || !decode_call(&site, (unsigned char *)call->pc) ||
        (OBSERVE(function->state) != STATE_EXCLUDED && !remember(&site, function)))
        return false;
    lock();
    bool is_possible = OBSERVE(function->state) < STATE_MUTED || store(&site, site.as_comparison);
    unlock();
    return is_possible;
}

static size_t restore(struct definition *function)
{
    size_t changed = 0;
    bool is_whole = true;
    for (const struct site *site = OBSERVE(function->sites); site; site = site->next) {
        if (!module_holds(site->module, (uintptr_t)site->opcode) || *site->opcode == site->as_call)
            continue;
        is_whole &= store(site, site->as_call);
        changed++;
    }
    if (is_whole)
        muting_start_probe(function);
    return changed;
}

size_t patch_restore_muted(void)
{
    size_t changed = 0;
    for (uint32_t id = 0; id < definition_count(); id++) {
        struct definition *function = definition_numbered(id);
        if (OBSERVE(function->state) != STATE_MUTED)
            continue;
        lock();
        if (!process.patch_holds)
            changed += restore(function);
        unlock();
    }
    return changed;
}

void patch_hold(void)
{
    lock();
    process.patch_holds++;
    unlock();
}

void patch_release(void)
{
    lock();
    process.patch_holds -= process.patch_holds > 0;
    unlock();
}
