// A short cut for `bat` messages, which are nearly all that a server receives.
#ifndef CAROM_WIRE_FAST_PATH_H
#define CAROM_WIRE_FAST_PATH_H

#include "protocol/wire/request.h"

/// Reads {"type":"bat","x":1.5,"y":2} with any of "seq", "bat" and "ticks" after "y", in that order
/// and with no exponents, to the same bits as the full parser and at a tenth of its cost. It judges
/// nothing: for any other text it returns false, and the full parser has its say.
bool fast_path_read_bat(const char *text, size_t length, bat_request *bat);

#endif
