/* Unwinding takes microseconds, so it only teaches the size of the frame at each return address.
 * Later calls step over the frames by those. A frame whose size has changed leads to an address
 * that was never learnt, and so to unwinding again. */
#include "callers.h"

#include "base/hash.h"

#include <link.h>
#include <unwind.h>

#define SHAPE_BITS 12U
#define PROBES 4U
#define MOST_FRAMES 32U

/* Larger ones are unwound each time: stepping over one that has shrunk must not leave the stack. */
#define LARGEST_FRAME_WORDS 256U

struct span language_code[LANGUAGE_COUNT];

/* Read and written as one word. The distances count words from the frame's stack pointer. */
struct __attribute__((aligned(8))) shape {
    uint32_t address;     /* its low half */
    uint16_t size, place; /* of the frame, and of its own return address; 0 in the program */
};

static struct shape shapes[1U << SHAPE_BITS];

static int note_language(struct dl_phdr_info *library, size_t, void *)
{
    const char *name = basename(library->dlpi_name);
    bool is_fortran = strncmp(name, "libgfortran", strlen("libgfortran")) == 0;
    if (!is_fortran && !strstr(name, "c++.so"))
        return 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            language_code[is_fortran ? LANGUAGE_FORTRAN : LANGUAGE_CXX] =
                (struct span){library->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    }
    return 0;
}

void find_languages(void)
{
    dl_iterate_phdr(note_language, NULL);
}

/* Where the address is, or else belongs. `found` gets what is there. */
static struct shape *look_up(uintptr_t address, struct shape *found)
{
    size_t first = address * HASH_MULTIPLIER >> (64 - SHAPE_BITS);
    for (size_t i = 0;; i++) {
        struct shape *place = &shapes[(first + i) % (1U << SHAPE_BITS)];
        __atomic_load(place, found, __ATOMIC_RELAXED);
        if (found->address == (uint32_t)address || !found->address || i == PROBES - 1)
            return place;
    }
}

static void learn(uintptr_t address, size_t size, size_t place)
{
    struct shape shape = {(uint32_t)address, (uint16_t)size, (uint16_t)place}, old;
    __atomic_store(look_up(address, &old), &shape, __ATOMIC_RELAXED);
}

/* A function on the stack, at the point to which its callee will return. */
struct walk {
    uintptr_t address;
    const uintptr_t *sp;
    uintptr_t caller; /* 0 once it is passed: up to there, the frames are the wrapper's */
    unsigned frames;
};

INLINE bool is_in_program(struct walk *walk)
{
    walk->caller = walk->address == walk->caller ? 0 : walk->caller;
    return !walk->caller && !is_in_language(walk->address);
}

/* Not through memory that AddressSanitizer may have poisoned. */
__attribute__((no_sanitize("address"))) static _Unwind_Reason_Code
learn_frame(struct _Unwind_Context *context, void *state)
{
    struct walk *walk = state;
    uintptr_t address = _Unwind_GetIP(context);
    const uintptr_t *sp = (const uintptr_t *)_Unwind_GetCFA(context);
    size_t size = walk->sp ? (size_t)(sp - walk->sp) : 0;
    size_t place = size <= LARGEST_FRAME_WORDS ? size : 0;
    while (place && walk->sp[place - 1] != address)
        place--;
    if (place)
        learn(walk->address, size, place - 1);
    walk->address = address;
    walk->sp = sp;
    return is_in_program(walk) || ++walk->frames == MOST_FRAMES ? _URC_END_OF_STACK
                                                                : _URC_NO_REASON;
}

__attribute__((noinline)) static const void *unwind(const void *caller)
{
    struct walk walk = {.caller = (uintptr_t)caller};
    _Unwind_Backtrace(learn_frame, &walk);
    if (!walk.address || !is_in_program(&walk))
        return caller;
    learn(walk.address, 0, 0);
    return (const void *)walk.address;
}

__attribute__((noinline, no_sanitize("address"))) const void *
caller_beyond_language(const void *caller)
{
    struct walk walk = {(uintptr_t)__builtin_return_address(0), (void *)CALLERS_SP(),
                        .caller = (uintptr_t)caller};
    for (struct shape shape; walk.frames++ < MOST_FRAMES; walk.sp += shape.size) {
        look_up(walk.address, &shape);
        if (shape.address != (uint32_t)walk.address || !shape.size != is_in_program(&walk))
            break;
        if (!shape.size)
            return (const void *)walk.address;
        walk.address = walk.sp[shape.place];
    }
    return unwind(caller);
}
