/* The faults that show between locations. */
#include "analysis/checker.h"
#include "base/text.h"

#include <inttypes.h>

static uint32_t process_of(const struct checker *checker, uint32_t location)
{
    return checker->trace.locations[location].process;
}

static bool may_be_unfinished(const struct checker *checker)
{
    return checker->verdict->cut_short || checker->verdict->faults[FAULT_DAMAGED].count;
}

static void on_message(void *data, const struct operation *send, const struct operation *receive)
{
    struct checker *checker = data;
    checker->verdict->messages++;
    uint32_t at = receive->end_location, sender = process_of(checker, send->location);
    if (send->bytes != receive->bytes)
        report_fault(checker, FAULT_SIZE, at, receive->end.ns,
                     "process %u sends %" PRIu64 " bytes with tag %u, and %" PRIu64 " arrive",
                     sender, send->bytes, send->tag, receive->bytes);
    if (send->start.ns > receive->end.ns + clocks_error(&checker->clocks, send->location, at))
        report_fault(checker, FAULT_EARLY_MESSAGE, at, receive->end.ns,
                     "process %u sends it %s later, with tag %u", sender,
                     format_duration(NUMBER_TEXT, send->start.ns - receive->end.ns), send->tag);
}

static void on_unpaired(void *data, const struct operation *it)
{
    struct checker *checker = data;
    bool is_send = it->kind == OPERATION_SEND;
    if (!may_be_unfinished(checker) && it->peer != NO_LOCATION)
        report_fault(checker, is_send ? FAULT_UNRECEIVED : FAULT_UNSENT, it->location, it->start.ns,
                     "%" PRIu64 " bytes %s process %u with tag %u in \"%s\"", it->bytes,
                     is_send ? "to" : "from", process_of(checker, it->peer), it->tag,
                     trace_name(&checker->trace, DEF_COMM, it->scope));
}

static void on_odd_request(void *data, const struct operation *it)
{
    static const enum fault_kind faults[] = {[REQUEST_OPEN] = FAULT_REQUEST_OPEN,
                                             [REQUEST_REPLACED] = FAULT_REQUEST_REUSED,
                                             [REQUEST_UNKNOWN] = FAULT_REQUEST_UNKNOWN};
    static const char *const words[] = {[OPERATION_SEND] = "a send",
                                        [OPERATION_RECEIVE] = "a receive",
                                        [OPERATION_COLLECTIVE] = "a collective",
                                        [OPERATION_CANCELLED] = "a cancellation"};
    struct checker *checker = data;
    if (it->state != REQUEST_OPEN || !may_be_unfinished(checker))
        report_fault(checker, faults[it->state], it->location, it->start.ns, "%s", words[it->kind]);
}

static const char *name_of(const struct operation *it)
{
    const char *word = field_word(FIELD_COLLECTIVE, it->collective);
    return word ? word : "an unknown collective";
}

/* The two sides of an intercommunicator name the root differently. */
static bool agree(const struct checker *checker, const struct operation *a,
                  const struct operation *b)
{
    return a->collective == b->collective &&
           (a->tag == b->tag || (a->kind == OPERATION_COLLECTIVE &&
                                 communicator_find(&checker->trace, a->scope).remote_set));
}

static void check_barrier(struct checker *checker, const struct operation *members, uint32_t count)
{
    const struct operation *last_in = members, *first_out = NULL;
    for (const struct operation *it = members; it < members + count; it++) {
        last_in = it->start.step > last_in->start.step ? it : last_in;
        first_out = !first_out || it->end.ns < first_out->end.ns ? it : first_out;
    }
    if (first_out && last_in->start.step >
                         first_out->end.ns +
                             clocks_error(&checker->clocks, last_in->location, first_out->location))
        report_fault(checker, FAULT_EARLY_COLLECTIVE, first_out->end_location, first_out->end.ns,
                     "process %u enters it %s later", process_of(checker, last_in->location),
                     format_duration(NUMBER_TEXT, last_in->start.step - first_out->end.ns));
}

static void on_collective(void *data, struct operation *members, uint32_t count, uint32_t expected)
{
    struct checker *checker = data;
    checker->verdict->collectives++;
    if (count < expected && !may_be_unfinished(checker))
        report_fault(checker, FAULT_ABSENT, members->location, members->start.ns,
                     "%u of %u members call %s", count, expected, name_of(members));
    for (const struct operation *it = members + 1; it < members + count; it++) {
        if (agree(checker, members, it))
            continue;
        report_fault(checker, FAULT_DISAGREE, it->location, it->start.ns,
                     "%s with root %d here, %s with root %d in process %u", name_of(it),
                     (int)it->tag, name_of(members), (int)members->tag,
                     process_of(checker, members->location));
        return;
    }
    if (members->kind == OPERATION_COLLECTIVE &&
        members->collective == OTF2_COLLECTIVE_OP_BARRIER &&
        !communicator_find(&checker->trace, members->scope).remote_set)
        check_barrier(checker, members, count);
}

bool check_traffic(struct checker *checker, struct error *error)
{
    static const struct traffic_handlers handlers = {on_message, on_collective, on_unpaired,
                                                     on_odd_request};
    return checker->trace.lacks_messages ||
           traffic_match(checker->traffic, &handlers, checker, 0, error);
}
