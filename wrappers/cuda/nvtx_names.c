#include "nvtx_names.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the kept texts */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

bool names_set_up(void)
{
    return pthread_atfork(take_lock, release_lock, release_lock) == 0;
}

/* Handles of domains and of registered strings point at their text. */
static const char *text_of(const void *handle)
{
    return handle;
}

const char *narrow(char text[TEXT_SIZE], const wchar_t *wide)
{
    char *next = text;
    for (; wide && *wide && next < text + LIMIT_TEXT_BYTES; wide++) {
        uint32_t code = (uint32_t)*wide < 0x110000 ? (uint32_t)*wide : 0xfffd;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *next++ = (char)((more ? 0xff80U >> more : 0) | code >> 6 * more);
        while (more--)
            *next++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    *next = '\0';
    return text;
}

static const char *message_of(char text[TEXT_SIZE], const nvtxEventAttributes_t *event)
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return event->message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(text, event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return text_of(event->message.registered);
    default:
        return NULL;
    }
}

const char *or_unnamed(const char *name)
{
    return name && *name ? name : "(unnamed)";
}

const char *name_of(char text[TEXT_SIZE], nvtxDomainHandle_t domain,
                    const nvtxEventAttributes_t *event)
{
    if (!domain)
        return message_of(text, event);
    char message[TEXT_SIZE];
    snprintf(text, TEXT_SIZE, "%.2000s: %.2000s", text_of(domain),
             or_unnamed(message_of(message, event)));
    return text;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

void *keep(const char *text)
{
    static void *texts;
    char *copy = strdup(or_unnamed(text));
    take_lock();
    char **node = copy ? (char **)tsearch(copy, &texts, compare_texts) : NULL;
    char *kept = node ? *node : NULL;
    release_lock();
    if (kept != copy)
        free(copy);
    return kept;
}
