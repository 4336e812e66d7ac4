/* Regions and arenas. */
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arena.h"
#include "check.h"
#include "job.h"

#define ARENA_BYTES (1 << 20)

static void reclaims_only_after_the_last_has_left(int ranks, uint64_t *random) {
  hcoll_team *teams[HCOLL_MAX_RANKS];
  for (int rank = 0; rank < ranks; rank++) teams[rank] = join_team(rank, ranks);
  int first = (int)below(random, (size_t)ranks);
  for (int gone = 1; gone <= ranks; gone++) {
    hcoll_team_destroy(teams[(first + gone - 1) % ranks]);
    for (int i = 0; i < gone; i++) {
      CHECK(hcoll_region_reclaim(region_of((first + i) % ranks)) == (gone == ranks));
    }
  }
}

/* The same calls with other data: a flag left from the last team would pass for this one's. */
static void forgets_the_last_team(int ranks, size_t count, uint64_t *random) {
  spec calls[80];
  for (size_t i = 0; i < count; i++) calls[i] = random_spec(random, HCOLL_ALLREDUCE, ranks, 48);
  for (int life = 0; life < 2; life++) {
    for (size_t i = 0; i < count; i++) calls[i].seed++;
    run_stepped(&(job){.ranks = ranks, .calls = calls, .count = count}, random);
  }
}

void test_regions(uint64_t random) {
  CHECK(hcoll_region_bytes() % 4096 == 0);
  /* A team that lost the vote was never attached, and its region is free at once. */
  hcoll_team_destroy(hcoll_team_create(1, 3));
  CHECK(hcoll_region_reclaim(region_of(1)));
  for (int ranks = 2; ranks <= 9; ranks++) reclaims_only_after_the_last_has_left(ranks, &random);
  for (size_t count = 1; count <= 80; count++) {
    forgets_the_last_team(2 + (int)count % 3, count, &random);
  }
}

static int lowest_free_descriptor(void) {
  int descriptor = dup(STDERR_FILENO);
  CHECK(descriptor >= 0 && close(descriptor) == 0);
  return descriptor;
}

static void is_shared_with_another_process(char *arena, const hcoll_arena_name *name) {
  for (size_t i = 0; i < ARENA_BYTES; i++) CHECK(arena[i] == 0);
  arena[0] = 7;
  pid_t child = fork();
  if (child == 0) {
    hcoll_arena_close(arena, ARENA_BYTES, (int)name->descriptor);
    char *attached = hcoll_arena_attach(ARENA_BYTES, name);
    CHECK(attached != NULL);
    attached[ARENA_BYTES - 1] = attached[0] + 1;
    _Exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK(arena[ARENA_BYTES - 1] == 8);
}

static void check_refused(size_t bytes, hcoll_arena_name name, int cause) {
  int before = lowest_free_descriptor();
  CHECK(hcoll_arena_attach(bytes, &name) == NULL && errno == cause);
  CHECK(lowest_free_descriptor() == before);
}

static void refuses_other_files(hcoll_arena_name name) {
  check_refused(ARENA_BYTES, (hcoll_arena_name){name.pid, name.descriptor, name.nonce ^ 1}, ESRCH);
  check_refused(2 * ARENA_BYTES, name, ESRCH);
  check_refused(ARENA_BYTES / 2, name, ESRCH);
  hcoll_arena_name other;
  void *second = hcoll_arena_create(ARENA_BYTES, &other);
  CHECK(second != NULL);
  check_refused(ARENA_BYTES, (hcoll_arena_name){name.pid, other.descriptor, name.nonce}, ESRCH);
  hcoll_arena_close(second, ARENA_BYTES, (int)other.descriptor);
  check_refused(ARENA_BYTES, other, ENOENT);
  int ends[2];
  CHECK(pipe(ends) == 0);
  check_refused(ARENA_BYTES, (hcoll_arena_name){name.pid, ends[0], name.nonce}, ESRCH);
  CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

static void reports_exhaustion(const hcoll_arena_name *existing) {
  hcoll_arena_name name;
  int before = lowest_free_descriptor();
  CHECK(hcoll_arena_create((size_t)1 << 60, &name) == NULL && errno == ENOMEM);
  CHECK(lowest_free_descriptor() == before);
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
  CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)before, limit.rlim_max}) == 0);
  CHECK(hcoll_arena_create(ARENA_BYTES, &name) == NULL && errno == EMFILE);
  CHECK(hcoll_arena_attach(ARENA_BYTES, existing) == NULL && errno == EMFILE);
  CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

void test_arenas(uint64_t seed) {
  (void)seed;
  int before = lowest_free_descriptor();
  hcoll_arena_name name;
  char *arena = hcoll_arena_create(ARENA_BYTES, &name);
  CHECK(arena != NULL);
  CHECK(fcntl((int)name.descriptor, F_GETFD) & FD_CLOEXEC);
  is_shared_with_another_process(arena, &name);
  refuses_other_files(name);
  reports_exhaustion(&name);
  /* A peer's mapping outlives the owner's. */
  char *attached = hcoll_arena_attach(ARENA_BYTES, &name);
  hcoll_arena_close(arena, ARENA_BYTES, (int)name.descriptor);
  CHECK(attached != NULL && attached[0] == 7);
  hcoll_arena_close(attached, ARENA_BYTES, -1);
  CHECK(lowest_free_descriptor() == before);
}
