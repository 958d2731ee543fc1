#ifndef TESTS_DETERMINISM_MATCHES_H
#define TESTS_DETERMINISM_MATCHES_H

/// Prints a line for each match.
void play_matches(void);

#endif
