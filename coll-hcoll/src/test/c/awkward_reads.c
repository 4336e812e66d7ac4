/*
 * Takes the place of libc's process_vm_readv, to make common what a real machine does rarely: a
 * read that starts after its lender has gone on, and one that the system forbids.
 */
#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "check.h"

ssize_t process_vm_readv(pid_t pid, const struct iovec *to, unsigned long to_count,
                         const struct iovec *from, unsigned long from_count, unsigned long flags) {
  static _Thread_local uint64_t random;
  if (below(&random, 4) == 0) usleep(2000);
  if (below(&random, 64) == 0) {
    errno = EPERM;
    return -1;
  }
  return syscall(SYS_process_vm_readv, pid, to, to_count, from, from_count, flags);
}
