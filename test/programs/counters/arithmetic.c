/* Twenty million floating-point operations in multiply_add(); prints what the program can see. */
#include <dlfcn.h>
#include <stdio.h>

static double multiply_add(void)
{
    volatile double sum = 1;
    for (int i = 0; i < 10000000; i++)
        sum = sum * 0.5 + 1;
    return sum;
}

int main(void)
{
    static const char *const foreign[] = {"PAPI_read",       "pfm_initialize",  "mupEval", "_Znwm",
                                          "json_object_put", "furrow_counters", NULL};
    for (const char *const *name = foreign; *name; name++)
        if (dlsym(RTLD_DEFAULT, *name))
            puts(*name);
    return multiply_add() < 0;
}
