static void step(void)
{
}

void other(void)
{
    step();
    step();
}
