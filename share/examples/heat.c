/* Heat spreads over a plate. Functions are recorded by the compiler's hooks; the region, the
 * counter and the mark come from Furrow's API.
 *
 *   gcc -O2 -g -finstrument-functions heat.c $(pkg-config --cflags --libs furrow) && ./a.out */
#include <furrow.h>
#include <stdio.h>

enum { SIDE = 256, STEPS = 200 };

typedef double plate[SIDE][SIDE];

static void heat_one_edge(plate cells)
{
    for (int x = 0; x < SIDE; x++)
        cells[0][x] = 100;
}

static void relax_row(plate next, plate now, int y)
{
    for (int x = 1; x < SIDE - 1; x++)
        next[y][x] = (now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1]) / 4;
}

static void relax(plate next, plate now)
{
    for (int y = 1; y < SIDE - 1; y++)
        relax_row(next, now, y);
}

static double mean_temperature(plate cells)
{
    double sum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            sum += cells[y][x];
    return sum / (SIDE * SIDE);
}

int main(void)
{
    static plate plates[2];
    heat_one_edge(plates[0]);
    heat_one_edge(plates[1]);
    furrow_mark("plate is ready");

    for (int step = 1; step <= STEPS; step++) {
        FURROW_SCOPE("time step");
        relax(plates[step % 2], plates[1 - step % 2]);
        furrow_counter("mean temperature", mean_temperature(plates[step % 2]));
    }
    printf("mean temperature after %d steps: %.3f\n", STEPS, mean_temperature(plates[STEPS % 2]));
    return 0;
}
