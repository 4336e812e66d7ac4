/* Keeps the JVM's signal handlers from libraries that install their own. */
#ifndef TUTTI_SHIELD_H
#define TUTTI_SHIELD_H

#include <stdbool.h>

/*
 * Runs `work` on a thread with room for a compiler's recursion, and leaves every signal handler as
 * it was. Returns false, having run nothing, if no thread can be started.
 */
bool tutti_shield(void *(*work)(void *), void *argument);

#endif
