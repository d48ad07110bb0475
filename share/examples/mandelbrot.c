/* OpenMP threads draw the Mandelbrot set twice. Rows near the axis take longest, so with a static
 * schedule some threads wait for the others, and with a dynamic one they do not.
 *
 *   furrow wrap gcc -O2 -g -fopenmp mandelbrot.c && OMP_NUM_THREADS=4 ./a.out
 *   furrow report --openmp furrow-a.out-*
 */
#include <stdio.h>

enum { SIDE = 400, MOST_STEPS = 500 };

__attribute__((noinline)) static int count_row(int row)
{
    int inside = 0;
    for (int column = 0; column < SIDE; column++) {
        double real = 3.0 * column / SIDE - 2, imaginary = 3.0 * row / SIDE - 1.5, x = 0, y = 0;
        int step = 0;
        for (; step < MOST_STEPS && x * x + y * y <= 4; step++) {
            double next_x = x * x - y * y + real;
            y = 2 * x * y + imaginary;
            x = next_x;
        }
        inside += step == MOST_STEPS;
    }
    return inside;
}

__attribute__((noinline)) static int draw_in_blocks(void)
{
    int inside = 0;
#pragma omp parallel for schedule(static) reduction(+ : inside)
    for (int row = 0; row < SIDE; row++)
        inside += count_row(row);
    return inside;
}

__attribute__((noinline)) static int draw_on_demand(void)
{
    int inside = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : inside)
    for (int row = 0; row < SIDE; row++)
        inside += count_row(row);
    return inside;
}

int main(void)
{
    printf("%d points are inside\n", draw_in_blocks());
    printf("%d points are inside\n", draw_on_demand());
    return 0;
}
