/* A CUDA driver and the driver's side of CUPTI, for machines without a GPU. Like the driver, it
 * loads the tool that CUDA_INJECTION64_PATH names; it calls that tool back, and delivers records in
 * the real layouts, which the real libcupti then walks.
 *
 * Host and devices keep a simulated time, so that the devices' times do not depend on this
 * machine's load. Waiting lets the real clock catch up with it. STAND_IN in the environment may be
 *   disorder   records are delivered late and in any order
 *   taken      another tool has subscribed
 *   no_device
 *   no_allocations   CUPTI refuses that kind of record */
#ifndef FURROW_TEST_STAND_IN_H
#define FURROW_TEST_STAND_IN_H

#include <stddef.h>

#define GPU_MULTIPROCESSORS 100
#define GPU_CALL_US 4.0   /* the host's time for a call */
#define GPU_LATENCY_US 1. /* between two pieces of a stream */

struct kernel {
    const char *name;
    double us;
    int blocks, threads, registers, shared_bytes, local_bytes;
};

/* Pinned memory and copies on or between devices reach 10 GB/s, pageable memory 4. */
enum transfer { UPLOAD, DOWNLOAD, PAGEABLE_UPLOAD, ON_DEVICE, TO_PEER };

void gpu_start(void);
void gpu_use(int device); /* 0 or 1, for the calling thread */

void gpu_launch(int stream, const struct kernel *kernel);
void gpu_launch_through_driver(int stream, const struct kernel *kernel);
void gpu_launch_graph(int stream, const struct kernel *kernels, int count); /* side by side */
void gpu_copy(enum transfer transfer, size_t bytes); /* on stream 0; blocks */
void gpu_copy_async(int stream, enum transfer transfer, size_t bytes);
void gpu_memset(int stream, size_t bytes);
void gpu_malloc(size_t bytes); /* these two take 200 real microseconds */
void gpu_free(size_t bytes);
void gpu_synchronize(void);
bool gpu_query(int stream); /* true if it has no work left */
void gpu_reset(void);
void gpu_call(const char *name); /* any other call of the runtime */

void gpu_think(double us); /* the host's own work */
double gpu_now_us(void);
void gpu_catch_up(void); /* moves the simulated time forward to the real one */

/* What real hardware does now and then. */
void gpu_launch_at(int stream, const struct kernel *kernel, double start_us);
void gpu_launch_with_times(const struct kernel *kernel, unsigned long start, unsigned long end);
void gpu_drop(size_t records);
void gpu_leave_incomplete_record(void); /* which only a forced flush delivers */
void gpu_fail(const char *message);     /* inside a launch */

#endif
