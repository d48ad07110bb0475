/* made_up_job DIRECTORY RANKS ROUNDS: writes the trace of an MPI job too large to run here. In each
 * round every rank computes, passes a message round a ring and joins a barrier. */
#include <otf2/otf2.h>
#include <stdlib.h>

enum { COMPUTE, SEND, RECEIVE, BARRIER, REGION_COUNT };
enum { EVENTS_A_ROUND = 12, ROUND_NS = 10000, BYTES = 64, WORLD = 0 };

static uint32_t ranks;
static uint64_t rounds;

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

static void write_round(OTF2_EvtWriter *events, uint32_t rank, uint64_t round)
{
    uint64_t start = round * ROUND_NS,
             computed = start + 1000 + (rank * 7919L + round * 997) % 4000;
    OTF2_EvtWriter_Enter(events, NULL, start, COMPUTE);
    OTF2_EvtWriter_Leave(events, NULL, computed, COMPUTE);
    OTF2_EvtWriter_Enter(events, NULL, computed, SEND);
    OTF2_EvtWriter_MpiSend(events, NULL, computed, (rank + 1) % ranks, WORLD, round, BYTES);
    OTF2_EvtWriter_Leave(events, NULL, computed + 100, SEND);
    OTF2_EvtWriter_Enter(events, NULL, computed + 100, RECEIVE);
    OTF2_EvtWriter_MpiRecv(events, NULL, start + 6000, (rank + ranks - 1) % ranks, WORLD, round,
                           BYTES);
    OTF2_EvtWriter_Leave(events, NULL, start + 6000, RECEIVE);
    OTF2_EvtWriter_Enter(events, NULL, computed + 5000, BARRIER);
    OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, computed + 5000);
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, start + ROUND_NS, OTF2_COLLECTIVE_OP_BARRIER,
                                    WORLD, OTF2_UNDEFINED_UINT32, 0, 0);
    OTF2_EvtWriter_Leave(events, NULL, start + ROUND_NS, BARRIER);
}

static void write_events(OTF2_Archive *archive)
{
    OTF2_Archive_OpenEvtFiles(archive);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, rank);
        for (uint64_t round = 0; round < rounds; round++)
            write_round(events, rank, round);
        OTF2_Archive_CloseEvtWriter(archive, events);
    }
    OTF2_Archive_CloseEvtFiles(archive);
}

static void define_regions(OTF2_GlobalDefWriter *out)
{
    static const char *const names[] = {"compute", "MPI_Send", "MPI_Recv", "MPI_Barrier", "job"};
    for (uint32_t i = 0; i <= REGION_COUNT; i++)
        OTF2_GlobalDefWriter_WriteString(out, i, names[i]);
    for (uint32_t i = 0; i < REGION_COUNT; i++)
        OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, i, OTF2_REGION_ROLE_FUNCTION,
                                         i == COMPUTE ? OTF2_PARADIGM_COMPILER : OTF2_PARADIGM_MPI,
                                         OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0, 0);
}

static void define_ranks(OTF2_GlobalDefWriter *out)
{
    const OTF2_StringRef name = REGION_COUNT;
    uint64_t members[ranks];
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, name, name, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        members[rank] = rank;
        OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, name, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                0, OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(out, rank, name, OTF2_LOCATION_TYPE_CPU_THREAD,
                                           rounds * EVENTS_A_ROUND, rank);
    }
    OTF2_GlobalDefWriter_WriteGroup(out, 0, name, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, ranks, members);
    OTF2_GlobalDefWriter_WriteGroup(out, 1, name, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, ranks, members);
    OTF2_GlobalDefWriter_WriteComm(out, WORLD, name, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    if (argc != 4)
        return 2;
    ranks = (uint32_t)strtoul(argv[2], NULL, 10);
    rounds = strtoull(argv[3], NULL, 10);
    OTF2_Archive *archive =
        OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!archive || !ranks)
        return 2;
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    write_events(archive);
    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, rounds * ROUND_NS,
                                              OTF2_UNDEFINED_TIMESTAMP);
    define_regions(out);
    define_ranks(out);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
