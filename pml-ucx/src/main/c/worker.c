/* The context, the worker and its endpoints. */
#include "pipeline.h"

binding ucx;

JNIEXPORT void UCP(close)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  ucx.closing = true;
  if (ucx.worker != NULL) ucp_worker_destroy(ucx.worker);
  pieces_close();
  if (ucx.array_type != 0) ucp_dt_destroy(ucx.array_type);
  if (ucx.marker_type != 0) ucp_dt_destroy(ucx.marker_type);
  if (ucx.context != NULL) ucp_cleanup(ucx.context);
  if (ucx.config != NULL) ucp_config_release(ucx.config);
  ucx = (binding){0};
}

ucs_status_t host_memory_map(ucp_context_h context, void *address, size_t bytes,
                             ucp_mem_h *memory) {
  ucp_mem_map_params_t range = {
      .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                    UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE,
      .address = address,
      .length = bytes,
      .memory_type = UCS_MEMORY_TYPE_HOST,
  };
  return ucp_mem_map(context, &range, memory);
}

ucs_status_t worker_create(ucp_context_h context, ucp_worker_h *worker) {
  ucp_worker_params_t threads = {
      .field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
      .thread_mode = UCS_THREAD_MODE_SERIALIZED,
  };
  return ucp_worker_create(context, &threads, worker);
}

ucs_status_t worker_listen(ucp_worker_h worker, unsigned id, ucp_am_recv_callback_t callback) {
  ucp_am_handler_param_t handler = {
      .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB,
      .id = id,
      .cb = callback,
  };
  return ucp_worker_set_am_recv_handler(worker, &handler);
}

JNIEXPORT jint UCP(open)(JNIEnv *env, jclass type, jint rank, jint processes, jint local_processes,
                         jlong sender_mask, jboolean copies) {
  ucp_params_t context = {
      .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_TAG_SENDER_MASK |
                    UCP_PARAM_FIELD_ESTIMATED_NUM_EPS | UCP_PARAM_FIELD_ESTIMATED_NUM_PPN,
      .features = UCP_FEATURE_TAG | UCP_FEATURE_AM,
      .tag_sender_mask = (uint64_t)sender_mask,
      .estimated_num_eps = (size_t)processes,
      .estimated_num_ppn = (size_t)local_processes,
  };
  ucs_status_t status = ucp_config_read(NULL, NULL, &ucx.config);
  if (status == UCS_OK) status = avoid_small_dev_shm(ucx.config, local_processes);
  if (status == UCS_OK) status = ucp_init(&context, ucx.config, &ucx.context);
  if (status == UCS_OK) status = array_type_create(env, &ucx.array_type);
  if (status == UCS_OK) status = marker_type_create(&ucx.marker_type);
  ucx.rank = rank;
  ucx.copies = copies;
  if (status != UCS_OK) Java_tutti_internal_ucx_Ucp_close(env, type);
  return status;
}

JNIEXPORT jint UCP(createWorker)(JNIEnv *env, jclass type) {
  ucs_status_t status = worker_create(ucx.context, &ucx.worker);
  if (status == UCS_OK) status = pipeline_listen(ucx.worker);
  if (status == UCS_OK) status = marker_listen(ucx.worker);
  ucx.receiving = true;
  if (status != UCS_OK) Java_tutti_internal_ucx_Ucp_close(env, type);
  return status;
}

jbyteArray worker_address(JNIEnv *env, ucp_worker_h worker) {
  ucp_address_t *address;
  size_t bytes;
  if (ucp_worker_get_address(worker, &address, &bytes) != UCS_OK) return NULL;
  jbyteArray copy = tutti_new_byte_array(env, address, bytes);
  ucp_worker_release_address(worker, address);
  return copy;
}

jlong worker_connect(JNIEnv *env, ucp_worker_h worker, jbyteArray address, jint at) {
  jbyte *bytes = (*env)->GetByteArrayElements(env, address, NULL);
  if (bytes == NULL) return UCS_ERR_NO_MEMORY;
  ucp_ep_params_t parameters = {
      .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
      .address = (const ucp_address_t *)(bytes + at),
  };
  ucp_ep_h endpoint;
  ucs_status_t status = ucp_ep_create(worker, &parameters, &endpoint);
  (*env)->ReleaseByteArrayElements(env, address, bytes, JNI_ABORT);
  return status == UCS_OK ? (jlong)(uintptr_t)endpoint : status;
}

JNIEXPORT jbyteArray UCP(address)(JNIEnv *env, jclass type) {
  (void)type;
  return worker_address(env, ucx.worker);
}

JNIEXPORT jlong UCP(connect)(JNIEnv *env, jclass type, jbyteArray address) {
  (void)type;
  return worker_connect(env, ucx.worker, address, 0);
}

JNIEXPORT jlong UCP(disconnect)(JNIEnv *env, jclass type, jlong endpoint) {
  (void)env, (void)type;
  pipeline_forget((ucp_ep_h)(uintptr_t)endpoint);
  ucp_request_param_t flush = {0};
  ucs_status_ptr_t request = ucp_ep_close_nbx((ucp_ep_h)(uintptr_t)endpoint, &flush);
  return UCS_PTR_IS_PTR(request) ? (jlong)(uintptr_t)request : 0;
}

JNIEXPORT jboolean UCP(freeIfComplete)(JNIEnv *env, jclass type, jlong request) {
  (void)env, (void)type;
  if (ucp_request_check_status((void *)(uintptr_t)request) == UCS_INPROGRESS) return JNI_FALSE;
  ucp_request_free((void *)(uintptr_t)request);
  return JNI_TRUE;
}

JNIEXPORT jint UCP(progress)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  ucx.fragments = 0;
  unsigned events = ucp_worker_progress(ucx.worker);
  pipeline_advance();
  return (jint)(events + ucx.fragments);
}

JNIEXPORT void UCP(reportTo)(JNIEnv *env, jclass type, jlong completions) {
  (void)env, (void)type;
  ucx.completions = (completion_stack *)(uintptr_t)completions;
}

JNIEXPORT jstring UCP(describe)(JNIEnv *env, jclass type, jint status) {
  (void)type;
  return (*env)->NewStringUTF(env, ucs_status_string((ucs_status_t)status));
}
