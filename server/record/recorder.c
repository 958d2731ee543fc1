// Starting and stopping the recorder.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/log.h"
#include "server/record/local.h"

recorder_config recorder_defaults(void) {
    return (recorder_config){.quota_bytes = 1000000000, .file_bytes = 16000000};
}

const recorder_stats *recorder_get_stats(const recorder *recorder) {
    return &recorder->stats;
}

const char *recorder_data(const recorder *recorder) {
    return recorder->config.data;
}

/// Makes a folder and those that lead to it. Others may not read it, for unlisted rooms' sake.
static bool make_folder(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777); // If this mattered and failed, so will the last.
        *slash = '/';
    }
    if (mkdir(path, 0750) != 0 && errno != EEXIST) return false;
    return access(path, R_OK | W_OK | X_OK) == 0;
}

/// The kernel releases the lock when its holder dies, so there is never a stale one.
static bool lock_folder(recorder *recorder, const char *home) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lock", home);
    if (recorder->lock >= 0) close(recorder->lock);
    recorder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0640);
    return recorder->lock >= 0 && flock(recorder->lock, LOCK_EX | LOCK_NB) == 0;
}

static bool take_folder(recorder *recorder, int number) {
    char home[PATH_MAX - 2 * RECORDING_ID_SIZE];
    const int length =
        snprintf(home, sizeof home, number > 1 ? "%s/" NODE_FOLDER_PREFIX "%d" : "%s",
                 recorder->config.data, number);
    buffer_clear(&recorder->folder);
    buffer_printf(&recorder->folder, "%s/" RECORDINGS_FOLDER, home);
    errno = recorder->folder.failed ? ENOMEM : ENAMETOOLONG;
    if (recorder->folder.failed || (size_t)length >= sizeof home) return false;
    return make_folder(recorder->folder.data) && lock_folder(recorder, home);
}

/// A node takes the first folder that no other has, and so looks after what a dead one has left.
static bool open_folder(recorder *recorder) {
    for (int number = 1; !take_folder(recorder, number); number++) {
        if (errno != EWOULDBLOCK || !recorder->config.is_node) return false;
    }
    return true;
}

/// Takes the hub's secret from the folder, or else leaves it there. Passwords and bans are
/// recorded under it, so they would mean nothing after a restart with another.
static void keep_secret(recorder *recorder) {
    enum { LENGTH = HUB_SECRET_SIZE - 1 };
    char path[PATH_MAX], kept[LENGTH];
    char *secret = hub_secret(recorder->hub);
    snprintf(path, sizeof path, "%s/secret", recorder->config.data);
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0 && read(file, kept, LENGTH) == LENGTH) {
        memcpy(secret, kept, LENGTH);
    } else if (file < 0 || pwrite(file, secret, LENGTH, 0) != LENGTH || fsync(file) != 0) {
        log_event(LOG_WARN, "secret_not_kept", LOG_TEXT("cause", strerror(errno)));
    }
    if (file >= 0) close(file);
}

static bool start(recorder *recorder) {
    disk_start(recorder);
    if (!open_folder(recorder)) return false;
    // A limit on the size of files must show up as a failed write, and not end the process.
    signal(SIGXFSZ, SIG_IGN);
    keep_secret(recorder);
    room_observer observer = session_observer;
    observer.context = recorder;
    recorder->observer_index = hub_observe(recorder->hub, &observer);
    return recover_folder(recorder);
}

recorder *recorder_start(const recorder_config *config, uv_loop_t *loop, hub *hub, buffer *error) {
    recorder *recorder = malloc(sizeof *recorder);
    if (recorder) {
        *recorder = (struct recorder){.config = *config, .loop = loop, .hub = hub, .lock = -1};
        TAILQ_INIT(&recorder->files);
        if (start(recorder)) return recorder;
    }
    buffer_printf(error, "--data %s: %s", config->data,
                  errno == EWOULDBLOCK ? "another server is using it" : strerror(errno));
    recorder_destroy(recorder);
    return NULL;
}

void recorder_destroy(recorder *recorder) {
    if (!recorder) return;
    for (room *room = NULL; (room = hub_next_room(recorder->hub, room));) {
        void **observed = &room->observed[recorder->observer_index];
        if (*observed) session_detach(*observed);
        *observed = NULL;
    }
    disk_finish(recorder);
    uv_run(recorder->loop, UV_RUN_NOWAIT); // Lets the timers close.

    archive_free_files(&recorder->files);
    if (recorder->lock >= 0) close(recorder->lock);
    buffer_release(&recorder->folder);
    buffer_release(&recorder->records);
    free(recorder);
}
