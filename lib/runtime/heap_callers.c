#include "runtime/heap_callers.h"

#include "base/roles.h"
#include "runtime/modules.h"
#include "runtime/timeline.h"
#include "runtime/unwind.h"

#include <sys/param.h>
#include <unwind.h>

/* Recursion can give every block a stack of its own. Past a share for each site and one for
 * all, small blocks are unwound only as often as the thread has earned by its other calls. */
#define UNWINDINGS_A_SITE 128U
#define FIRST_UNWINDINGS 16384U
#define ALWAYS_UNWOUND_BYTES (32U << 10)

#define PARENT_OF_COUNTS NODE_OVERFLOW /* which is never on the stack */

#define FIRST_RETURNS 256U
#define MOST_RETURNS (1U << 20)

struct chain {
    struct heap_caller caller;
    uintptr_t outermost_sp; /* of the call path's innermost function; 0 if it has none */
    uintptr_t last_sp;      /* 0 until the walk has come to the caller */
    struct return_address returns[HEAP_MOST_FRAMES - 1];
    unsigned count;
    bool is_cut;
};

/* On x86-64 it is the first word that is tried. */
static const uintptr_t *place_of_return(const struct step *step, uintptr_t callee_sp)
{
    const uintptr_t *place = (const uintptr_t *)step->sp - 1;
    while ((uintptr_t)place >= callee_sp && stack_word(place) != step->pc)
        place--;
    return (uintptr_t)place >= callee_sp ? place : NULL;
}

static bool add_caller(const struct step *step, void *state)
{
    struct chain *chain = state;
    if (!chain->last_sp) {
        if (step->sp == chain->caller.sp && step->pc == chain->caller.pc)
            chain->last_sp = step->sp;
        return step->sp <= chain->caller.sp;
    }
    if (!step->pc || (chain->outermost_sp && step->sp > chain->outermost_sp)) {
        chain->is_cut = false;
        return false;
    }
    const uintptr_t *place = chain->count == HEAP_MOST_FRAMES - 1 || step->was_interrupted
                                 ? NULL
                                 : place_of_return(step, chain->last_sp);
    if (place)
        chain->returns[chain->count++] = (struct return_address){place, step->pc};
    chain->last_sp = step->sp;
    return place;
}

static const char *path_at(uintptr_t address)
{
    const struct module *module = module_at(address);
    const struct definition *definition = module ? definition_numbered(module->definition) : NULL;
    return definition ? ((const struct journal_module *)definition->content)->path : "";
}

/* The runtime allocates only under a shield, but two wrappers keep tables and look up symbols.
 * Before the recording, what the system's libraries allocate cannot be told from that. */
static bool is_furrows(const struct chain *chain)
{
    const char *path = path_at(chain->caller.pc);
    if (!chain->caller.sp && (is_c_library(basename(path)) || strstr(path, "/libstdc++")))
        return true;
    for (unsigned i = 0; i < chain->count && is_c_library(basename(path)); i++)
        path = path_at(chain->returns[i].value);
    return strstr(basename(path), "libfurrow-mpi") || strstr(path, "/furrow/cuda.so");
}

static void unwind(struct chain *chain)
{
    /* The unwinder allocates while it holds its own lock. */
    if (module_at(chain->caller.pc) != module_at((uintptr_t)_Unwind_Backtrace))
        unwind_walk(add_caller, chain);
}

/* Where the program called MPI, if the thread is in such a call. That says more than the library's
 * insides, which would also fill the profile of every rank. */
static const struct journal_function *mpi_site(const struct thread *thread)
{
    if (thread->top == thread->frames)
        return NULL;
    const struct definition *call = definition_numbered(thread->top->region);
    if (call->head.kind != DEFINITION_SITE)
        return NULL;
    const struct journal_site *site = (const struct journal_site *)call->content;
    const struct definition *wrapped = definition_numbered((uint32_t)site->wrapped);
    return role_is_mpi(((const struct journal_wrapped *)wrapped->content)->role) ? &site->caller
                                                                                 : NULL;
}

static void open_account(struct thread *thread, const struct chain *chain, struct edge *edge,
                         tag_maker *make_tag)
{
    struct journal_heap_callers callers = {
        HEAP_FACT_CALLERS, chain->is_cut, {locate_address(chain->caller.pc)}};
    if (mpi_site(thread))
        callers = (struct journal_heap_callers){
            HEAP_FACT_CALLERS, !chain->outermost_sp, {*mpi_site(thread)}};
    for (unsigned i = 0; i < chain->count; i++)
        callers.frames[i + 1] = locate_address(chain->returns[i].value);
    const struct definition *definition = define(
        DEFINITION_HEAP, &callers, offsetof(struct journal_heap_callers, frames[chain->count + 1]));
    uint32_t node =
        definition ? tree_row(thread, edge->parent, definition->id, HEAP_ACCOUNT_NODES) : NODE_ROOT;
    if (node != NODE_ROOT && !account_at(thread, node)->tag)
        account_at(thread, node)->tag = make_tag(thread, node);
    edge->frame_size = node == NODE_ROOT ? 0 : (uint32_t)account_at(thread, node)->tag;
    edge->target = edge->frame_size ? node : NODE_ROOT;
}

static bool make_room(struct callers *callers, struct thread *thread)
{
    if (callers->count + HEAP_MOST_FRAMES <= callers->capacity)
        return true;
    if (callers->capacity == MOST_RETURNS) {
        tree_forget_edges(thread);
        callers->count = 0;
        return true;
    }
    size_t capacity = MAX(2 * callers->capacity, FIRST_RETURNS);
    struct return_address *returns = pages_grow(
        callers->returns, callers->capacity * sizeof *returns, capacity * sizeof *returns);
    if (returns) {
        callers->returns = returns;
        callers->capacity = capacity;
    }
    return returns;
}

static void remember(struct callers *callers, struct thread *thread, const struct chain *chain,
                     struct edge *edge)
{
    if (!edge->site || (chain->count && !make_room(callers, thread)))
        return;
    edge->least_drop = callers->count;
    edge->drop_range = chain->count;
    for (unsigned i = 0; i < chain->count; i++)
        callers->returns[callers->count++] = chain->returns[i];
    tree_cache_edge(thread, edge);
}

/* A site's count is an edge too. It keeps a few busy sites from starving all the others. */
static bool can_afford(struct callers *callers, struct thread *thread, uint64_t site, size_t size)
{
    if (callers->has_ended || size >= ALWAYS_UNWOUND_BYTES)
        return !callers->has_ended;
    const struct edge *count = tree_edge(thread, site, PARENT_OF_COUNTS);
    uint32_t unwound = count->site ? count->frame_size : 0;
    if (unwound < UNWINDINGS_A_SITE) {
        tree_cache_edge(
            thread,
            &(struct edge){.site = site, .parent = PARENT_OF_COUNTS, .frame_size = unwound + 1});
        return true;
    }
    bool is_earned = callers->unwound < FIRST_UNWINDINGS + callers->earnings;
    callers->unwound += is_earned;
    return is_earned;
}

struct edge callers_learn(struct callers *callers, struct thread *thread, struct heap_caller caller,
                          size_t size, uint64_t site, tag_maker *make_tag)
{
    uint64_t bare_site = heap_site(caller.pc * HASH_MULTIPLIER);
    bool unwinds = !mpi_site(thread) && can_afford(callers, thread, bare_site, size);
    struct edge edge = {.site = unwinds ? site : bare_site, .parent = thread->top->node};
    const struct edge *known = tree_edge(thread, edge.site, edge.parent);
    if (!unwinds && known->site)
        return *known;
    struct shield shield;
    shield_raise(&shield);
    uint64_t start = clock_now();
    struct chain chain = {caller, thread->top->sp, .is_cut = true};
    if (unwinds)
        unwind(&chain);
    bool is_own = is_furrows(&chain);
    if (!is_own)
        open_account(thread, &chain, &edge, make_tag);
    if (is_own || edge.target != NODE_ROOT)
        remember(callers, thread, &chain, &edge);
    else
        process_count_loss(LOSS_NO_MEMORY);
    thread->slot->cost_ticks += clock_now() - start;
    shield_lower(&shield);
    return edge;
}

void callers_end(struct callers *callers, struct thread *thread)
{
    tree_forget_edges(thread);
    pages_give_back(callers->returns, callers->capacity * sizeof *callers->returns);
    *callers = (struct callers){.has_ended = true};
}
