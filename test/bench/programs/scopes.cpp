// scopes COUNT: that many empty regions.
#include "measure.h"

#include <cstdlib>
#include <furrow.h>

UNTRACED int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    long count = std::strtol(argv[1], nullptr, 10);
    double start = now_ns();
    for (long i = 0; i < count; i++) {
        FURROW_SCOPE("exchange_halo");
    }
    print_measurements(start, count);
}
