void use_early_blocks(void);

int main(void)
{
    use_early_blocks();
    return 0;
}
