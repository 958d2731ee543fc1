// Parsing on a worker: long messages, and scenes, of which a few bytes can ask for many balls. The
// message waits in its client's backlog meanwhile.
#include <stdlib.h>
#include <string.h>

#include "server/rooms/local.h"

/// In all the messages that are being parsed, or wait to be.
static const size_t PARSING_BYTES_MAX = 32 << 20;

// ---- On a worker

/// A new game describes its scene in the same words whenever it is made.
static void write_first_scene(parse_job *parse) {
    carom_game *game = NULL;
    if (carom_game_from_model(parse->scene, &game) == CAROM_OK)
        game_write_scene(game, &parse->scene_text);
    carom_game_destroy(game);
}

static void read_message(job *job, int worker) {
    (void)worker;
    parse_job *parse = (parse_job *)job;
    request *request = &parse->request;
    parse->is_valid = request_read(request, parse->text, parse->length,
                                   parse->hub->config.limits.nesting, &parse->refusal);
    if (!parse->is_valid) {
        request_release(request);
    } else if (request_has_scene(request)) {
        parse->scene = own_scene_read(parse->hub, &request->join, &parse->refusal);
        if (parse->scene) write_first_scene(parse);
    } else if (request->type != REQUEST_COMMAND) {
        // A tree can be forty times its text, and only its name is still needed.
        request->name = request_kinds[request->type].name;
        request_release(request);
    }
}

/// Freeing a large tree takes a good part of the time that making it did.
static void free_contents(job *job, int worker) {
    (void)worker;
    parse_job *parse = (parse_job *)job;
    request_release(&parse->request);
    own_scene_destroy(parse->scene);
    buffer_release(&parse->scene_text);
}

// ---- On the loop

static void free_job(job *job) {
    parse_job *parse = (parse_job *)job;
    parse->hub->parsing_bytes -= parse->length;
    free(parse);
}

static void discard(parse_job *parse) {
    if (!parse->request.tree) {
        free_job(&parse->job);
        return;
    }
    parse->job = (job){.work = free_contents, .finish = free_job};
    workers_submit(parse->hub->config.workers, &parse->job);
}

static void wake_sender(job *job) {
    parse_job *parse = (parse_job *)job;
    if (!parse->client) {
        discard(parse);
        return;
    }
    hub_read_clock(parse->hub);
    parse->client->served_ns = job->served_ns;
    client_wake(parse->client);
}

bool client_start_parsing(client *client, const char *text, size_t length, refusal *refusal) {
    hub *hub = client->hub;
    if (hub->parsing_bytes > PARSING_BYTES_MAX)
        return refuse(refusal, ERROR_SERVER_BUSY, NULL, "too many long messages wait to be read");
    parse_job *parse = malloc(sizeof *parse + length);
    if (!parse) return refuse_for_memory(refusal);
    *parse = (parse_job){
        .job = {.work = read_message, .finish = wake_sender, .served_ns = client->served_ns},
        .hub = hub,
        .client = client,
        .length = length,
    };
    memcpy(parse->text, text, length);
    hub->parsing_bytes += length;
    client->parse = parse;
    workers_submit(hub->config.workers, &parse->job);
    return true;
}

void client_end_parsing(client *client) {
    parse_job *parse = client->parse;
    if (!parse) return;
    client->parse = NULL;
    parse->client = NULL;
    if (parse->job.stage == JOB_RUNNING) return;
    workers_recall(parse->hub->config.workers, &parse->job);
    discard(parse);
}
