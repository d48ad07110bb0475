#include "runtime/patch.h"

#include "runtime/hooks.h"
#include "runtime/modules.h"
#include "runtime/unwind.h"
#include "runtime/x86.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#define PAGE_BYTES 4096U

/* One byte turns a call into a comparison of the same length, so a thread that runs through the
 * site meanwhile sees one whole instruction or the other. Flags are dead at any call. A tail
 * jump to an exit hook becomes a return. */
struct site {
    struct site *next;
    const struct module *module;
    unsigned char *opcode;
    unsigned char as_call, as_removed;
    uint32_t operand; /* to tell it from whatever may be mapped here later */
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
enum { JUMP_DIRECT = 0xe9, RETURN = 0xc3 };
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
           is_readable(slot) && is_hook(*(const uintptr_t *)slot);
}

static bool leads_to_hook(const struct module *module, const unsigned char *target)
{
    static const unsigned char branch_target[] = {0xf3, 0x0f, 0x1e, 0xfa};
    if (is_hook((uintptr_t)target))
        return true;
    if (!module_holds(module, (uintptr_t)target) || !is_readable(target) ||
        !is_readable(target + 16))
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
        *site = (struct site){NULL, site->module, end - 5, CALL_DIRECT, COMPARE_IMMEDIATE, 0};
    else if ((end[-6] == CALL_OR_JUMP || end[-6] == COMPARE_MEMORY) &&
             end[-5] == CALL_THROUGH_MEMORY && slot_holds_hook(site->module, target_before(end)))
        *site = (struct site){NULL, site->module, end - 6, CALL_OR_JUMP, COMPARE_MEMORY, 0};
    return site->opcode;
}

static bool decode_tail_jump(struct site *site, unsigned char *start)
{
    site->opcode = start;
    site->as_call = *start;
    site->as_removed = RETURN;
    if (*start == JUMP_DIRECT)
        return leads_to_hook(site->module, target_before(start + 5));
    return *start == CALL_OR_JUMP && start[1] == JUMP_THROUGH_MEMORY &&
           slot_holds_hook(site->module, target_before(start + 6));
}

/* A tail jump that has become a return still has its operand behind it. */
static size_t original_length(const unsigned char *instruction, const void *module)
{
    if (instruction[0] == RETURN && leads_to_hook(module, target_before(instruction + 5)))
        return 5;
    if (instruction[0] == RETURN && instruction[1] == JUMP_THROUGH_MEMORY &&
        slot_holds_hook(module, target_before(instruction + 6)))
        return 6;
    return x86_length(instruction);
}
#else
static size_t original_length(const unsigned char *, const void *)
{
    return 0;
}

static bool decode_tail_jump(struct site *, const unsigned char *)
{
    return false;
}

static bool decode_call(struct site *, const unsigned char *)
{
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

static bool is_listed(const struct site *site, const struct definition *function)
{
    const struct site *listed = OBSERVE(function->sites);
    while (listed && (listed->opcode != site->opcode || listed->module != site->module))
        listed = listed->next;
    return listed;
}

/* A site that is removed must be on its function's list, or it could never be put back. */
static bool add_to_list(const struct site *site, struct definition *function)
{
    pthread_mutex_lock(&process.lock);
    struct site *copy = take_forever(sizeof *copy);
    if (copy) {
        *copy = *site;
        memcpy(&copy->operand, site->opcode + 1, sizeof copy->operand);
        copy->next = function->sites;
        PUBLISH(function->sites, copy);
    }
    pthread_mutex_unlock(&process.lock);
    return copy;
}

static bool serves_one_function(const struct site *site, const struct call *call)
{
    if (!call->subject || call->subject == call->pc)
        return true;
    uintptr_t start = (uintptr_t)_Unwind_FindEnclosingFunction(site->opcode + 1);
    size_t size = start ? unwind_size_of_function(start) : 0;
    return size && x86_has_own_argument(&(struct x86_function){(const unsigned char *)start, size,
                                                               original_length, site->module},
                                        site->opcode);
}

static bool remove_site(const struct site *site, const struct call *call,
                        struct definition *function)
{
    if (!is_listed(site, function) &&
        !(serves_one_function(site, call) && add_to_list(site, function)))
        return false;
    lock();
    bool is_possible = OBSERVE(function->state) < STATE_MUTED || store(site, site->as_removed);
    unlock();
    return is_possible;
}

/* A tail jump leaves no address behind, so the whole function is searched. */
static bool remove_tail_jumps(const struct call *call, struct definition *function)
{
    struct site site = {.module = module_at(call->subject)};
    unsigned char *next = (unsigned char *)call->subject;
    const unsigned char *end = next + (site.module ? unwind_size_of_function(call->subject) : 0);
    bool has_removed = false;
    for (size_t length; next < end && (length = original_length(next, site.module)); next += length)
        if (decode_tail_jump(&site, next))
            has_removed |= remove_site(&site, call, function);
    return has_removed;
}

bool patch_remove_call(const struct call *call, struct definition *function)
{
    if (is_tail_jump(call))
        return remove_tail_jumps(call, function);
    struct site site = {.module = module_at(call->pc)};
    return site.module && decode_call(&site, (unsigned char *)call->pc) &&
           remove_site(&site, call, function);
}

/* A library may have been unloaded without Furrow's dlclose(), if it was bound to another. */
static bool is_still_there(const struct site *site)
{
    return module_holds(site->module, (uintptr_t)site->opcode) && is_readable(site->opcode) &&
           *site->opcode == site->as_removed &&
           memcmp(site->opcode + 1, &site->operand, sizeof site->operand) == 0;
}

static void restore(struct definition *function)
{
    bool is_whole = true;
    for (const struct site *site = OBSERVE(function->sites); site; site = site->next)
        if (is_still_there(site))
            is_whole &= store(site, site->as_call);
    if (is_whole)
        muting_start_probe(function);
}

void patch_restore_muted(void)
{
    for (uint32_t id = 0; id < definition_count(); id++) {
        struct definition *function = definition_numbered(id);
        if (OBSERVE(function->state) != STATE_MUTED)
            continue;
        lock();
        if (!process.patch_holds)
            restore(function);
        unlock();
    }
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
