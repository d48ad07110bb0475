/* names NAME...: a region, a mark and a counter with each name. */
#include <furrow.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        furrow_region_begin(argv[i]);
        furrow_mark(argv[i]);
        furrow_counter(argv[i], i / 2.0);
        usleep(50000);
        furrow_region_end(argv[i]);
    }
}
