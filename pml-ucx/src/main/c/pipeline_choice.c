/* Which arrays go as in pipeline.h. Only senders choose. UCX gives the facts only as text. */
#include <stdio.h>

#include "pipeline.h"

/* The choices of pml_ucx_pipeline, in the order of UcxComponent.java. */
static enum { AUTO, ON, OFF } choice;

static bool examined;

JNIEXPORT void UCP(setPipeline)(JNIEnv *env, jclass type, jint index) {
  (void)env, (void)type;
  choice = index;
  examined = false;
}

static bool turns_rendezvous_off(const char *line) {
  return (strstr(line, "_RNDV_THRESH=") || strstr(line, "_RNDV_SEND_NBR_THRESH=")) &&
         strstr(line, "inf");
}

/* Other transports copy anyway, and do so soonest straight from the fragments of array_type. */
static bool names_rdma_transport(const char *line) {
  return strstr(line, " resource ") &&
         (strstr(line, " rc_") || strstr(line, " dc_") || strstr(line, " srd/"));
}

/* The choice stays AUTO where only callback buffers gain. */
static void examine_ucx(void) {
  char *text = NULL;
  size_t bytes;
  FILE *stream = open_memstream(&text, &bytes);
  if (stream != NULL) {
    ucp_config_print(ucx.config, stream, NULL, UCS_CONFIG_PRINT_CONFIG);
    ucp_context_print_info(ucx.context, stream);
  }
  if (stream == NULL || fclose(stream) != 0) choice = OFF;
  for (char *rest = text, *line; choice != OFF && (line = strsep(&rest, "\n")) != NULL;) {
    if (names_rdma_transport(line)) choice = ON;
    if (turns_rendezvous_off(line)) choice = OFF;
  }
  free(text);
  examined = true;
}

bool pipeline_takes(size_t bytes, bool calls_back) {
  if (bytes < PIPELINE_LEAST || bytes >= SIZE_LIMIT || choice == OFF) return false;
  if (!examined) examine_ucx();
  return choice == ON || (choice == AUTO && calls_back);
}

JNIEXPORT jboolean UCP(takesCallback)(JNIEnv *env, jclass type, jlong bytes) {
  (void)env, (void)type;
  return pipeline_takes((size_t)bytes, true);
}
