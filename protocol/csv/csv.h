// A game as a table for a spreadsheet: a row for each tick, and columns for each body.
// It holds only numbers, which read back as the same doubles.
#ifndef CAROM_CSV_CSV_H
#define CAROM_CSV_CSV_H

#include "core/game/model.h"
#include "protocol/buffer.h"

/// Each appends one line, with no line ending. The columns are the totals, and the scene's balls,
/// bats, rotations and flippers. A ball that is off the table has empty cells.
void csv_write_header(const carom_model *scene, buffer *out);
void csv_write_row(const carom_game *game, buffer *out);

/// With these, a row still fits in a spreadsheet's 16,384 columns.
enum { CSV_ADDED_MAX = 1000 };

/// How many ids past the scene's own need columns, for the balls that a host has added.
size_t csv_count_added(const carom_game *game);

/// These add to a line what readers of a recording need: each ball's mass, which is empty if
/// infinite, and then six columns for each of `added` balls.
void csv_name_extras(const carom_model *scene, size_t added, buffer *out);
void csv_write_extras(const carom_game *game, size_t added, buffer *out);

#endif
