/* A C program that keeps the libraries of its plugin to itself, as Python does. */
#include "runtime/scenario.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
    CHECK(argc == 2 && !dlerror());
    void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    CHECK(plugin);
    int status = ((int (*)(void))dlsym(plugin, "run"))();
    return status + dlclose(plugin);
}
