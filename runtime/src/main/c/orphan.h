/* What a rank does when its launcher dies. */
#ifndef TUTTI_ORPHAN_H
#define TUTTI_ORPHAN_H

/* Ends the process: it would wait for its peers for ever, and nobody is left to kill it. */
_Noreturn void orphan_exit(unsigned rank);

#endif
