/* Every way to name a range or a mark. Says whether CUPTI was loaded. */
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static nvtxEventAttributes_t event(nvtxMessageType_t type, nvtxMessageValue_t message)
{
    return (nvtxEventAttributes_t){NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE, .messageType = type,
                                   .message = message};
}

static void *end_elsewhere(void *id)
{
    usleep(20000);
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void pushes(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t registered =
        event(NVTX_MESSAGE_TYPE_REGISTERED,
              (nvtxMessageValue_t){.registered = nvtxDomainRegisterStringW(domain, L"sweep")});
    nvtxEventAttributes_t plain = event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){"plain"});
    printf("%d", nvtxRangePushA("outer"));
    printf(" %d", nvtxRangePushW(L"w\u00e4rme \u20ac\U0001F525"));
    printf(" %d", nvtxDomainRangePushEx(domain, &registered));
    nvtxMarkA("ascii");
    nvtxMarkW(L"wide");
    nvtxDomainMarkEx(domain, &plain);
    printf(" %d", nvtxDomainRangePop(nvtxDomainCreateW(L"solver")));
    printf(" %d", nvtxRangePop());
    nvtxRangePushEx(&plain);
    nvtxRangePushA(NULL);
    for (int i = 0; i < 3; i++)
        nvtxRangePop();
    printf(" %d\n", nvtxRangePop());
}

static void starts(void)
{
    nvtxRangeId_t first = nvtxRangeStartA("request"), second = nvtxRangeStartW(L"crossing");
    pthread_t thread;
    pthread_create(&thread, NULL, end_elsewhere, &first);
    pthread_join(thread, NULL);
    nvtxRangeId_t third = nvtxRangeStartA("request");
    nvtxRangeEnd(first); /* again */
    nvtxRangeEnd(second);
    usleep(20000);
    nvtxRangeEnd(third);
    nvtxRangeStartA("never ended");
}

static void crosses_domains(void)
{
    nvtxEventAttributes_t inner = event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){"b"});
    nvtxRangePushA("a");
    nvtxDomainRangePushEx(nvtxDomainCreateA("other"), &inner);
    nvtxRangePop();
    nvtxDomainRangePop(nvtxDomainCreateA("other"));
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "crossing") == 0) {
        crosses_domains();
    } else {
        pushes();
        starts();
    }
    return dlsym(RTLD_DEFAULT, "cuptiSubscribe") || dlopen("libcupti.so", RTLD_NOLOAD | RTLD_NOW);
}
