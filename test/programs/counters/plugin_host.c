/* plugin_host PLUGIN: PAPI arrives in the program long after its first event. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    int (*use_papi)(void) = plugin ? (int (*)(void))dlsym(plugin, "use_papi") : NULL;
    return use_papi ? use_papi() : 1;
}
