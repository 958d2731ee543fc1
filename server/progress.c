#include "server/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#define REDRAW_NS UINT64_C(250000000)
#define ERASE_LINE "\r\033[K"

progress progress_start(void) {
    const uint64_t now_ns = uv_hrtime();
    return (progress){isatty(STDERR_FILENO), .start_ns = now_ns, .due_ns = now_ns + REDRAW_NS};
}

void progress_update(progress *line, const char *unit, uint64_t done, uint64_t total) {
    if (!line->enabled || done == 0) return;
    const uint64_t now_ns = uv_hrtime();
    if (now_ns < line->due_ns) return;
    const double share = (double)done / (double)total;
    const double left_s = (double)(now_ns - line->start_ns) / 1e9 * (1 - share) / share;
    fprintf(stderr, ERASE_LINE "%s %" PRIu64 " of %" PRIu64 " (%d%%), %.0f s left", unit, done,
            total, (int)(100 * share), left_s);
    line->due_ns = now_ns + REDRAW_NS;
    line->shown = true;
}

void progress_clear(progress *line) {
    if (line->shown) fputs(ERASE_LINE, stderr);
    line->shown = false;
}
