/* Runs the suite that the first argument names. A second argument changes the seed. */
#include <string.h>

#include "check.h"
#include "model.h"

static const struct {
  const char *name;
  void (*run)(uint64_t seed);
} suites[] = {
    {"stepped", test_stepped}, {"threads", test_threads}, {"mismatches", test_mismatches},
    {"regions", test_regions}, {"trees", test_trees},
#ifdef WITH_COMPONENTS
    {"kernels", test_kernels}, {"pack", test_pack},
#endif
};

int main(int count, char **arguments) {
  for (size_t i = 0; i < COUNT(suites) && count > 1; i++) {
    if (strcmp(arguments[1], suites[i].name) == 0) {
      model_prepare();
      suites[i].run(count > 2 ? strtoull(arguments[2], NULL, 0) : 1);
      return 0;
    }
  }
  fprintf(stderr, "usage: %s SUITE [SEED], where SUITE is one of:", arguments[0]);
  for (size_t i = 0; i < COUNT(suites); i++) fprintf(stderr, " %s", suites[i].name);
  fputc('\n', stderr);
  return 2;
}

/* Faulting in the default 256 MiB of quarantine would take as long as the tests. */
const char *__asan_default_options(void) { return "quarantine_size_mb=32"; }
