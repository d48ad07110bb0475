#include "runtime/monitor.h"

#include "journal/samples.h"
#include "runtime/directory.h"
#include "runtime/helper.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

void monitor_start(void)
{
    if (!settings.monitor)
        return;
    int adopts_orphans = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
    if (adopts_orphans || process.pid == 1)
        say("there is no monitor: this process adopts orphans, so its wait() would see it. In a "
            "container, start it from a shell, or with --init");
    else
        helper_start_monitor(process.header->identity.number);
}

/* The monitor maps the journal too, and sleeps on this word. */
void monitor_stop(void)
{
    if (settings.monitor)
        syscall(SYS_futex, &process.header->status.ending, FUTEX_WAKE, INT_MAX);
}

void monitor_discard(void)
{
    static char path[PATH_MAX];
    if (settings.monitor && format_into(path, sizeof path, JOURNAL_SAMPLES_NAME, journal_directory,
                                        process.header->identity.number))
        unlink(path);
}
