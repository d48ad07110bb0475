/* A plug-in that brings its own new. */
#include <cstdlib>

static int calls;

void *operator new(std::size_t size)
{
    calls++;
    return std::malloc(size);
}

void operator delete(void *block) noexcept
{
    std::free(block);
}

extern "C" int run()
{
    void *volatile block = ::operator new(8);
    ::operator delete(block);
    return calls != 1;
}
