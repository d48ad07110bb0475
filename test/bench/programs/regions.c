/* regions call|handle|name COUNT: that many empty calls or regions. */
#include "measure.h"

#include <furrow.h>
#include <stdlib.h>

CALLED static void exchange_halo(void)
{
    KEEP_CALL();
}

UNTRACED int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = strtol(argv[2], NULL, 10);
    furrow_handle handle = furrow_region_handle("exchange_halo");
    double start = now_ns();
    if (strcmp(argv[1], "call") == 0) {
        for (long i = 0; i < count; i++)
            exchange_halo();
    } else if (strcmp(argv[1], "handle") == 0) {
        for (long i = 0; i < count; i++) {
            furrow_handle_begin(handle);
            furrow_handle_end(handle);
        }
    } else {
        for (long i = 0; i < count; i++) {
            furrow_region_begin("exchange_halo");
            furrow_region_end("exchange_halo");
        }
    }
    print_measurements(start, count);
    return 0;
}
