#include "symbols/side_stack.h"

#include <stddef.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 8 << 20 }; /* of address space: only the pages in use take memory */

struct side_stack {
    char bytes[STACK_BYTES];
    ucontext_t caller, callee;
    void (*job)(void *);
    void *argument;
    volatile bool started, finished;
};

/* initial-exec, because the other models allocate, and abort if that fails. */
static thread_local struct side_stack *running __attribute__((tls_model("initial-exec")));

struct side_stack *side_stack_create(void)
{
    struct side_stack *stack = mmap(NULL, sizeof *stack, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    mprotect(stack, 1, PROT_NONE); /* a guard page */
    madvise(stack, sizeof *stack, MADV_NOHUGEPAGE);
    return stack;
}

static void run_job(void)
{
    running->job(running->argument);
    running->finished = true;
}

bool side_stack_run(struct side_stack *stack, void (*job)(void *), void *argument)
{
    stack->job = job;
    stack->argument = argument;
    stack->started = stack->finished = false;
    getcontext(&stack->callee);
    stack->callee.uc_stack = (stack_t){.ss_sp = stack->bytes, .ss_size = sizeof stack->bytes};
    stack->callee.uc_link = &stack->caller;
    makecontext(&stack->callee, run_job, 0);
    running = stack;
    /* Not swapcontext(), about which AddressSanitizer would warn on the program's stderr. */
    getcontext(&stack->caller);
    if (!running->started) {
        running->started = true;
        setcontext(&running->callee);
    }
    return running->finished;
}

void side_stack_abandon(void)
{
    setcontext(&running->caller);
    unreachable();
}

void side_stack_destroy(struct side_stack *stack)
{
    if (stack)
        munmap(stack, sizeof *stack);
}
