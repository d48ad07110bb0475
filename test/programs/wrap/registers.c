/* registers ROUNDS: passes and returns values in every kind of register, and checks them. Built
 * with optimisation, the compiler also keeps values in the registers that a callee leaves alone. */
#include "../runtime/scenario.h"

#include <complex.h>
#include <errno.h>
#include <stdarg.h>

#if defined __AVX512F__
#define LANES 8
#elif defined __AVX__
#define LANES 4
#else
#define LANES 2
#endif

typedef double vector __attribute__((vector_size(LANES * sizeof(double))));

static volatile long one = 1;

NOINLINE __int128 integers(long a, long b, long c, long d, long e, long f)
{
    return (__int128)(a + 2 * b + 3 * c) << 64 | (4 * d + 5 * e + 6 * f);
}

NOINLINE double complex doubles(double a, double b, double c, double d, double e, double f,
                                double g, double h)
{
    return (a + 2 * b + 3 * c + 4 * d) + (5 * e + 6 * f + 7 * g + 8 * h) * I;
}

NOINLINE vector vectors(vector a, vector b, vector c, vector d, vector e, vector f, vector g,
                        vector h)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

NOINLINE long double complex on_x87_stack(long double a)
{
    return a / 3 + a / 7 * I;
}

/* Saves its vector registers only if al says that it was given some. */
NOINLINE double variadic(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    while (count-- > 0)
        sum += va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

NOINLINE int swaps_errno(int value)
{
    int before = errno;
    errno = value;
    return before;
}

#ifndef __clang__
NOINLINE long with_static_chain(long value)
{
    NOINLINE void nested(void)
    {
        value *= 3;
    }
    nested();
    nested();
    return value;
}
#endif

UNSEEN static void check_vectors(double x)
{
    vector v;
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = x + lane;
    vector sum = vectors(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7);
    for (int lane = 0; lane < LANES; lane++)
        CHECK(sum[lane] == 36 * (x + lane) + 168);
}

UNSEEN static void check_all(long n)
{
    double x = (double)n;
    CHECK(integers(n, n + 1, n + 2, n + 3, n + 4, n + 5) ==
          ((__int128)(6 * n + 8) << 64 | (15 * n + 62)));
    CHECK(doubles(x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7) ==
          (10 * x + 20) + (26 * x + 148) * I);
    check_vectors(x);
    CHECK(on_x87_stack(x) == (long double)x / 3 + (long double)x / 7 * I);
    CHECK(variadic(3, x, x + 1, x + 2) == 3 * x + 3);
    errno = EDOM;
    CHECK(swaps_errno(ERANGE) == EDOM && errno == ERANGE);
#ifndef __clang__
    CHECK(with_static_chain(n) == 9 * n);
#endif
}

int main(int argc, char **argv)
{
    for (long n = argc > 1 ? strtol(argv[1], NULL, 10) : 0; n > 0; n--)
        check_all(n * one);
    return 0;
}
