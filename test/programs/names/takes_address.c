/* Without PIE, the address of plugin.c's function becomes that of a PLT entry in this program. */
void enter(void);

int main(void)
{
    void (*volatile pointer)(void) = enter;
    pointer();
    return 0;
}
