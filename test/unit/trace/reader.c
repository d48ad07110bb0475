/* Pins what the reader assumes about libotf2's files, on a trace of several chunks. */
#include "base/files.h"
#include "base/memory.h"
#include "trace/trace.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define CHUNK OTF2_CHUNK_SIZE_MIN
#define EVENTS 60000
#define TICKS_PER_NS 3

static char directory[] = "/tmp/furrow-trace-XXXXXX";
static char *anchor_path, *events_path;

static OTF2_FlushType always(void *, OTF2_FileType, OTF2_LocationRef, void *, bool)
{
    return OTF2_FLUSH;
}

/* Event n is at n ns. Among them are all the records that have no length, and a long one. */
static void write_events(OTF2_EvtWriter *writer)
{
    static const OTF2_StringRef arguments[400];
    for (uint64_t t = 0; t < EVENTS * TICKS_PER_NS;) {
        bool rare = t % 100 == 0;
        uint64_t id = rare ? UINT64_MAX : t;
        OTF2_EvtWriter_Enter(writer, NULL, t += TICKS_PER_NS, (uint32_t)id);
        OTF2_EvtWriter_MpiIsendComplete(writer, NULL, t += TICKS_PER_NS, id);
        OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, t += TICKS_PER_NS, id);
        OTF2_EvtWriter_MpiRequestTest(writer, NULL, t += TICKS_PER_NS, id);
        OTF2_EvtWriter_MpiRequestCancelled(writer, NULL, t += TICKS_PER_NS, id);
        OTF2_EvtWriter_ProgramBegin(writer, NULL, t += TICKS_PER_NS, 0, rare ? 400 : 1, arguments);
        OTF2_EvtWriter_MpiSend(writer, NULL, t += TICKS_PER_NS, 1, 2, 3, id);
        OTF2_EvtWriter_Leave(writer, NULL, t += TICKS_PER_NS, (uint32_t)id);
    }
}

static int write_trace(void **)
{
    static const OTF2_FlushCallbacks flush = {always, NULL};
    OTF2_Archive *archive = OTF2_Archive_Open(directory, "t", OTF2_FILEMODE_WRITE, CHUNK, CHUNK,
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    write_events(OTF2_Archive_GetEvtWriter(archive, 0));
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer, TICKS_PER_NS * 1000000000ULL, 0, 0, 0);
    OTF2_GlobalDefWriter_WriteLocation(writer, 0, 77, OTF2_LOCATION_TYPE_CPU_THREAD, EVENTS, 0);
    OTF2_GlobalDefWriter_WriteString(writer, 77, "defined late");
    return OTF2_Archive_Close(archive);
}

static int remove_trace(void **)
{
    return !remove_tree(directory);
}

static bool count_in_order(void *data, const struct event *event)
{
    uint64_t *count = data;
    assert_int_equal(event->ns, ++*count);
    return true;
}

static uint64_t read_back(bool expect_whole)
{
    struct trace trace;
    struct error error;
    uint64_t count = 0;
    assert_true(trace_open(&trace, anchor_path, &error));
    assert_string_equal(trace.locations->name, "defined late");
    assert_int_equal(trace_read(&trace, trace.locations, count_in_order, &count, &error),
                     expect_whole);
    assert_true(expect_whole || strstr(error.text, events_path));
    trace_close(&trace);
    return count;
}

static void a_whole_trace_gives_every_event(void **)
{
    assert_int_equal(read_back(true), EVENTS);
}

static void a_cut_trace_gives_each_whole_event_once(void **)
{
    struct stat status;
    assert_int_equal(stat(events_path, &status), 0);
    const off_t sizes[] = {status.st_size - 2,
                           3 * CHUNK + 19,
                           3 * CHUNK + 5,
                           3 * CHUNK,
                           2 * CHUNK,
                           CHUNK + 999,
                           CHUNK / 2,
                           18,
                           0};
    uint64_t counts[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(truncate(events_path, sizes[i]), 0);
        counts[i] = read_back(false);
        double share = (double)sizes[i] / (double)status.st_size;
        assert_in_range(counts[i] + 500, share * EVENTS, share * EVENTS + 1000);
    }
    assert_int_equal(counts[0], EVENTS);
    assert_int_equal(counts[1], counts[3]);
    assert_int_equal(counts[COUNT_OF(sizes) - 1], 0);
}

static int make_directory(void **state)
{
    strcpy(directory + strlen(directory) - strlen("XXXXXX"), "XXXXXX");
    must(mkdtemp(directory));
    free(anchor_path);
    free(events_path);
    anchor_path = format_text("%s/t.otf2", directory);
    events_path = format_text("%s/t/0.evt", directory);
    return write_trace(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_whole_trace_gives_every_event, make_directory,
                                        remove_trace),
        cmocka_unit_test_setup_teardown(a_cut_trace_gives_each_whole_event_once, make_directory,
                                        remove_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
