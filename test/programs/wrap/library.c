/* With -DLIBRARY a library, and otherwise its user. */
int answer(void);

#ifdef LIBRARY
__attribute__((noinline)) int half(void)
{
    __asm__ volatile("");
    return 21;
}

int answer(void)
{
    return half() + half();
}
#else
int main(void)
{
    return answer() != 42;
}
#endif
