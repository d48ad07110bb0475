// Two threads count primes. Only the named regions are recorded: this needs no compiler hooks.
//
//   g++ -O2 -g -pthread primes.cpp $(pkg-config --cflags --libs furrow) && ./a.out
#include <cstdio>
#include <furrow.h>
#include <future>

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static int count_primes(int first, int end)
{
    FURROW_SCOPE("count primes");
    // In a hot loop, look the name up once.
    furrow_handle trial = furrow_region_handle("trial division");
    int count = 0;
    for (int number = first; number < end; number++) {
        furrow_handle_begin(trial);
        count += is_prime(number);
        furrow_handle_end(trial);
    }
    return count;
}

int main()
{
    auto upper_half = std::async(std::launch::async, count_primes, 10000, 20000);
    int count = count_primes(2, 10000);
    furrow_region_begin("wait");
    count += upper_half.get();
    furrow_region_end("wait");
    std::printf("%d primes below 20000\n", count);
}
