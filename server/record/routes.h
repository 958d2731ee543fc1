// The HTTP routes of the recordings, which server/http/routes.c lists.
#ifndef CAROM_RECORD_ROUTES_H
#define CAROM_RECORD_ROUTES_H

#include "server/http/http.h"

void get_recordings(http_request *request);

/// ID describes a recording, ID/states plays part of it, and ID.carom is the file.
void get_recording(http_request *request);

#endif
