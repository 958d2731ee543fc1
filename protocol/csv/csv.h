// A game as a table for a spreadsheet: a row for each tick, and four columns for each body.
// It holds only numbers, which read back as the same doubles.
#ifndef CAROM_CSV_CSV_H
#define CAROM_CSV_CSV_H

#include "core/game/model.h"
#include "protocol/buffer.h"

/// Each appends one line, with no line ending. The columns are the scene's balls and bats. A ball
/// that is off the table has empty cells.
void csv_write_header(const carom_model *scene, buffer *out);
void csv_write_row(const carom_game *game, buffer *out);

/// These add a column for each ball's mass to a line, for readers who do not have the scene. An
/// infinite mass has an empty cell.
void csv_name_masses(const carom_model *scene, buffer *out);
void csv_write_masses(const carom_game *game, buffer *out);

#endif
