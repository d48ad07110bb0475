/* One caller of 1,000 functions, with as many calls as fib(32). */
#include "measure.h"

enum { ROUNDS = 7000 };

#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FIFTY(X, a, b, c, d, e) TEN(X, a) TEN(X, b) TEN(X, c) TEN(X, d) TEN(X, e)
#define HUNDRED(X, n) FIFTY(X, n##0, n##1, n##2, n##3, n##4) FIFTY(X, n##5, n##6, n##7, n##8, n##9)
#define HALF(X, a, b, c, d, e) HUNDRED(X, a) HUNDRED(X, b) HUNDRED(X, c) HUNDRED(X, d) HUNDRED(X, e)
#define THOUSAND(X) HALF(X, 0, 1, 2, 3, 4) HALF(X, 5, 6, 7, 8, 9)

#define DEFINE(n)                       \
    CALLED static void callee_##n(void) \
    {                                   \
        KEEP_CALL();                    \
    }
#define CALL(n) callee_##n();

THOUSAND(DEFINE)

int main(void) /* NOLINT(readability-function-size): its size is what is measured */
{
    double start = now_ns();
    for (int round = 0; round < ROUNDS; round++) {
        THOUSAND(CALL)
    }
    print_measurements(start, ROUNDS * 1000L);
    return 0;
}
