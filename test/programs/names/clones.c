/* Compilers give the hooks the address of the original function, but hooks that are placed after
 * optimisation see its clones. These are named as gcc names them. */
static void solve_part(void) __asm__("solve.part.0");
static void scale_by_two(void) __asm__("scale.constprop.0");
static void scale_by_three(void) __asm__("scale.constprop.1.isra.0");

static void solve_part(void) /* the definition */
{
}

static void scale_by_two(void)
{
}

static void scale_by_three(void)
{
}

void solve(void)
{
}

int main(void)
{
    solve();
    solve_part();
    scale_by_two();
    scale_by_three();
    return 0;
}
