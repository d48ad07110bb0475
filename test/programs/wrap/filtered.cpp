#include "../runtime/scenario.h"

#include <furrow.h>

extern "C" NOINLINE void leaf()
{
    KEEP(0);
}

namespace mesh
{
NOINLINE void refine(int, const char *)
{
    leaf();
    KEEP(0);
}
} // namespace mesh

extern "C" NOINLINE void solve();

int main()
{
    furrow_region_begin("time step");
    for (int i = 0; i < 3; i++)
        solve();
    furrow_region_end("time step");
    leaf();
    return 0;
}

#line 1 "/library/solver.cpp"
void solve()
{
    mesh::refine(1, "");
    leaf();
    KEEP(0);
}
