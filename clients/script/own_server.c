#include "clients/script/own_server.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

extern char **environ; // NOLINT(readability-redundant-declaration)

enum { PATIENCE_S = 20, LOG_KEPT = 1 << 16, ARGUMENTS_MAX = 256, FIXED_ARGUMENTS = 10 };

static bool fail(own_server *server, const char *what, const char *detail) {
    if (!server->fault[0]) snprintf(server->fault, sizeof server->fault, "%s%s", what, detail);
    return false;
}

static void on_closed(uv_handle_t *handle) {
    ((own_server *)handle->data)->open_handles--;
}

static void close_handle(void *handle) {
    if (!uv_is_closing(handle)) uv_close(handle, on_closed);
}

static void on_exit_status(uv_process_t *process, int64_t status, int signal_number) {
    own_server *server = process->data;
    char number[24];
    snprintf(number, sizeof number, "%d", signal_number ? signal_number : (int)status);
    if (signal_number) fail(server, "the server was ended by signal ", number);
    if (status) fail(server, "the server exited with status ", number);
    server->running = false;
    close_handle(process);
}

static buffer *text_of(uv_handle_t *pipe) {
    own_server *server = pipe->data;
    return pipe == (uv_handle_t *)&server->output ? &server->greeting : &server->log;
}

static void lend_space(uv_handle_t *pipe, size_t suggested, uv_buf_t *space) {
    buffer *text = text_of(pipe);
    if (text->length > 2 * LOG_KEPT) {
        memmove(text->data, text->data + text->length - LOG_KEPT, LOG_KEPT + 1);
        text->length = LOG_KEPT;
    }
    char *room = buffer_reserve(text, suggested);
    if (room) buffer_commit(text, 0);
    *space = uv_buf_init(room, room ? (unsigned)suggested : 0);
}

static void on_read(uv_stream_t *pipe, ssize_t size, const uv_buf_t *space) {
    (void)space;
    if (size < 0) close_handle(pipe);
    if (size > 0) buffer_commit(text_of((uv_handle_t *)pipe), (size_t)size);
}

/// The user's CAROM_ variables are meant for a real server, and may name its data or its fleet.
static char **clean_environment(void) {
    size_t count = 0, kept = 0;
    while (environ[count]) count++;
    char **clean = calloc(count + 1, sizeof *clean);
    for (size_t i = 0; clean && i < count; i++) {
        if (strncmp(environ[i], "CAROM_", 6) != 0) clean[kept++] = environ[i];
    }
    return clean;
}

/// Splits `flags` in place. The address comes last, so that no script can override it.
static bool list_arguments(char *arguments[ARGUMENTS_MAX], const char *scenes, char *flags) {
    size_t count = 0;
    arguments[count++] = "carom";
    arguments[count++] = "serve";
    if (scenes) {
        arguments[count++] = "--scenes";
        arguments[count++] = (char *)scenes;
    }
    for (char *word; (word = strsep(&flags, " \t"));) {
        if (count == ARGUMENTS_MAX - FIXED_ARGUMENTS) return false;
        if (*word) arguments[count++] = word;
    }
    static char *const loopback[] = {"--host", "127.0.0.1", "--port", "0", NULL};
    memcpy(arguments + count, loopback, sizeof loopback);
    return true;
}

static int spawn(own_server *server, uv_loop_t *loop, char **arguments, char **environment) {
    char program[PATH_MAX];
    size_t size = sizeof program;
    int status = uv_exepath(program, &size);
    if (status < 0) return status;

    uv_pipe_init(loop, &server->output, 0);
    uv_pipe_init(loop, &server->errors, 0);
    uv_stdio_container_t streams[] = {
        {.flags = UV_IGNORE},
        {UV_CREATE_PIPE | UV_WRITABLE_PIPE, {.stream = (uv_stream_t *)&server->output}},
        {UV_CREATE_PIPE | UV_WRITABLE_PIPE, {.stream = (uv_stream_t *)&server->errors}},
    };
    const uv_process_options_t options = {
        on_exit_status, program, arguments, environment, .stdio_count = 3, .stdio = streams,
    };
    status = uv_spawn(loop, &server->process, &options);
    server->process.data = server->output.data = server->errors.data = server;
    server->open_handles = 3;
    server->running = status == 0;
    if (server->running) {
        uv_read_start((uv_stream_t *)&server->output, lend_space, on_read);
        uv_read_start((uv_stream_t *)&server->errors, lend_space, on_read);
    } else {
        close_handle(&server->process);
        close_handle(&server->output);
        close_handle(&server->errors);
    }
    return status;
}

static bool await_greeting(own_server *server, waiter *clock) {
    static const char start[] = "listening on ";
    const buffer *greeting = &server->greeting;
    char *newline = NULL;
    waiter_start(clock, PATIENCE_S);
    while (!newline && server->running && waiter_turn(clock)) {
        if (greeting->length > 0) newline = strchr(greeting->data, '\n');
    }
    if (newline) *newline = '\0';
    if (!newline || strncmp(greeting->data, start, strlen(start)) != 0 ||
        address_parse(greeting->data + strlen(start), &server->where) ||
        address_resolve(&server->where)) {
        return fail(server, "the server did not start to listen", "");
    }
    return true;
}

bool own_server_start(own_server *server, waiter *clock, const char *scenes, const char *flags) {
    char *arguments[ARGUMENTS_MAX], *words = strdup(flags), **environment = clean_environment();
    int status = UV_ENOMEM;
    if (words && environment) {
        const bool listed = list_arguments(arguments, scenes, words);
        status = listed ? spawn(server, &clock->loop, arguments, environment) : UV_E2BIG;
    }
    free(words);
    free(environment);
    if (status < 0) return fail(server, "cannot start the server: ", uv_strerror(status));
    return await_greeting(server, clock);
}

bool own_server_stop(own_server *server, waiter *clock) {
    if (server->running) uv_process_kill(&server->process, SIGTERM);
    waiter_start(clock, PATIENCE_S);
    while (server->running && waiter_turn(clock)) continue;
    if (server->running) {
        fail(server, "the server did not stop when asked to", "");
        uv_process_kill(&server->process, SIGKILL);
    }
    while (server->open_handles > 0) uv_run(&clock->loop, UV_RUN_ONCE);
    return !server->fault[0];
}

void own_server_release(own_server *server) {
    buffer_release(&server->log);
    buffer_release(&server->greeting);
}
