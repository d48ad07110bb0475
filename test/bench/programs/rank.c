/* A stand-in for one rank of a large job: 1,024 call paths, each taken once. */
__attribute__((noinline)) static void right(int depth);

__attribute__((noinline)) static void left(int depth)
{
    if (depth > 0) {
        left(depth - 1);
        right(depth - 1);
    }
}

__attribute__((noinline)) static void right(int depth)
{
    if (depth > 0) {
        right(depth - 1);
        left(depth - 1);
    }
}

int main(void)
{
    left(9);
    return 0;
}
