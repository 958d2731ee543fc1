// Finds a request's route, and decides which origins may use it.
#include "server/http/local.h"

#include <string.h>
#include <strings.h>

/// Whether `url` is of this origin. It may go on with a path.
static bool is_of_origin(const char *url, const char *origin) {
    const size_t length = strlen(origin);
    return strncasecmp(url, origin, length) == 0 && (url[length] == '\0' || url[length] == '/');
}

static bool is_own_origin(const http_request *request, const char *origin) {
    const char *host = http_header(request, "Host"), *url = request->server->url;
    const char *scheme_end = strstr(origin, "://");
    if (!scheme_end) return false;
    return (host && strcasecmp(scheme_end + 3, host) == 0) || (url && is_of_origin(url, origin));
}

static bool admits_origin(const http_request *request, const char *origin) {
    const flag_list *allowed = &request->server->origins;
    for (size_t i = 0; i < allowed->count; i++) {
        if (strcmp(allowed->items[i], "*") == 0 || is_of_origin(allowed->items[i], origin)) {
            return true;
        }
    }
    return is_own_origin(request, origin);
}

bool http_share(http_request *request) {
    if (request->server->origins.count == 0) {
        http_add_header(request, "Access-Control-Allow-Origin", "*");
        return true;
    }
    http_add_header(request, "Vary", "Origin");
    // Only browsers name an origin, and only they need keeping to one.
    const char *origin = http_header(request, "Origin");
    if (!origin) return true;
    if (!admits_origin(request, origin)) return false;
    http_add_header(request, "Access-Control-Allow-Origin", origin);
    return true;
}

/// Returns what the route's '*' matches, or NULL if the route is for other paths.
static const char *match(const http_route *route, const char *path) {
    const size_t length = strcspn(route->path, "*");
    if (strncmp(route->path, path, length) != 0) return NULL;
    return route->path[length] == '*' || path[length] == '\0' ? path + length : NULL;
}

/// Answers a preflight, or a method that the path does not have. `first` is its first route.
static void list_methods(http_request *request, const http_route *first) {
    buffer methods = {0};
    buffer_puts(&methods, "OPTIONS");
    for (const http_route *route = first; route->path; route++) {
        if (strcmp(route->path, first->path) != 0) continue;
        buffer_printf(&methods, strcmp(route->method, "GET") ? ", %s" : ", HEAD, %s",
                      route->method);
    }
    const char *list = methods.failed ? "OPTIONS" : methods.data;
    http_add_header(request, "Allow", list);
    const bool is_shared = first->access != ACCESS_OPEN && http_share(request);
    if (request->parser.method != HTTP_OPTIONS) {
        http_fail(request, 405, "the Allow header lists the methods of this path");
    } else {
        if (is_shared) {
            http_add_header(request, "Access-Control-Allow-Methods", list);
            http_add_header(request, "Access-Control-Allow-Headers", "*");
            http_add_header(request, "Access-Control-Allow-Private-Network", "true");
        }
        http_respond(request, 204, NULL, "", 0);
    }
    buffer_release(&methods);
}

static void call(const http_route *route, http_request *request) {
    const bool admitted = route->access == ACCESS_OPEN || http_share(request);
    if (!admitted && route->access == ACCESS_RESTRICTED) {
        http_fail(request, 403, "this page's origin is not among those of --allow-origin");
        return;
    }
    request->rest = match(route, http_path(request));
    route->handle(request);
}

static const http_route *first_route(const http_request *request) {
    const http_route *route = request->server->routes;
    while (route->path && !match(route, http_path(request))) route++;
    return route;
}

size_t http_body_max(const http_request *request) {
    const size_t usual = (size_t)request->server->net.limits.message_bytes;
    const size_t own = http_path(request) ? first_route(request)->body_max : 0;
    return own > usual ? own : usual;
}

void http_dispatch(http_request *request) {
    const http_route *first = first_route(request);
    if (!first->path) {
        http_fail(request, 404, "there is nothing at this path");
        return;
    }
    const llhttp_method_t asked = request->parser.method;
    const char *method = llhttp_method_name(asked == HTTP_HEAD ? HTTP_GET : asked);
    for (const http_route *route = first; route->path; route++) {
        if (strcmp(route->path, first->path) == 0 && strcmp(route->method, method) == 0) {
            call(route, request);
            return;
        }
    }
    list_methods(request, first);
}
