/* The mock's modules, launches and run-time compiler. An image is text that names its entries. */
#include <stdio.h>

#include "driver.h"
#include "host_kernels.h"

#define RTC_INVALID_OPTION 5
#define COMPLAINT "the mock's compiler refuses"

cu_status api_module_load(cu_module *module, const void *image) {
  BEGIN_IN_CONTEXT(strlen(image));
  finish_device();
  const char *version = strstr(image, ".version ");
  int major = 0, minor = 0;
  REQUIRE(strstr(image, ".entry ") && !(IS_HIP && version), MOCK_INVALID_IMAGE);
  if (version != NULL) sscanf(version, ".version %d.%d", &major, &minor);
  REQUIRE(10 * major + minor <= setting("PTX", 999), MOCK_UNSUPPORTED_PTX_VERSION);
  *module = strdup(image);
  return 0;
}

cu_status api_module_function(cu_function *function, cu_module module, const char *name) {
  BEGIN_IN_CONTEXT(0);
  char entry[128];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  const host_kernel *kernel = host_kernels;
  while (kernel->name != NULL && strcmp(kernel->name, name) != 0) kernel++;
  REQUIRE(kernel->name != NULL && strstr(module, entry), MOCK_NOT_FOUND);
  *function = (void *)kernel;
  return 0;
}

cu_status api_module_unload(cu_module module) {
  BEGIN_IN_CONTEXT(0);
  free(module);
  return 0;
}

typedef struct {
  const host_kernel *kernel;
  unsigned long long words[MOST_WORDS];
} launch;

static int run(void *state) {
  launch *queued = state;
  int injected = mock_call("kernel", 0);
  return injected != 0 ? injected : queued->kernel->run(queued->words);
}

cu_status api_launch(cu_function function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                     unsigned threads, unsigned block_y, unsigned block_z, unsigned shared,
                     cu_stream stream, void **arguments, void **extra) {
  BEGIN_IN_CONTEXT(0);
  REQUIRE(function != NULL, MOCK_INVALID_HANDLE);
  REQUIRE(blocks > 0 && threads > 0 && threads <= 1024 && 1ULL * blocks * threads >> 32 == 0 &&
              grid_y * grid_z * block_y * block_z == 1 && shared == 0 && extra == NULL,
          MOCK_INVALID_VALUE);
  launch queued = {.kernel = function};
  for (int i = 0; i < queued.kernel->words; i++) memcpy(&queued.words[i], arguments[i], 8);
  return mock_enqueue(stream, run, &queued, sizeof queued);
}

cu_status api_create(cu_program *program, const char *source, const char *name, int headers,
                     cu_texts texts, cu_texts names) {
  (void)name, (void)headers, (void)texts, (void)names;
  BEGIN(0);
  char formula[32] = "move", type[32] = "runs";
  sscanf(source, "#define TUTTI_ONLY REDUCTION(%31[^,], %31[^,]", formula, type);
  if (sscanf(source, "#define TUTTI_ONLY DIVISION(%31[^)]", type) == 1) strcpy(formula, "DIVIDE");
  return asprintf((char **)program, ".entry tutti_%s_%s(", formula, type) < 0;
}

static bool has(int count, cu_texts options, const char *wanted) {
  while (count > 0 && strcmp(options[count - 1], wanted) != 0) count--;
  return count > 0;
}

cu_status api_compile(cu_program program, int count, cu_texts options) {
  (void)program;
  BEGIN(0);
  REQUIRE(has(count, options, IS_HIP ? "-ffp-contract=off" : "--fmad=false") &&
              (IS_HIP || has(count, options, "--gpu-architecture=sm_90")),
          RTC_INVALID_OPTION);
  return 0;
}

cu_status api_log_size(cu_program program, size_t *bytes) {
  (void)program;
  *bytes = sizeof COMPLAINT;
  return 0;
}

cu_status api_log(cu_program program, char *log) {
  (void)program;
  strcpy(log, COMPLAINT);
  return 0;
}

cu_status api_code_size(cu_program program, size_t *bytes) {
  *bytes = strlen(program) + 1;
  return 0;
}

cu_status api_code(cu_program program, char *code) {
  strcpy(code, program);
  return 0;
}

cu_status api_destroy(cu_program *program) {
  free(*program);
  return 0;
}
