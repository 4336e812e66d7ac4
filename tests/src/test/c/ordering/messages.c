/* pml-shm, through the native methods that Java calls. */
#include "payload.h"
#include "shm.h"
#include "simulation.h"

#define SHM(name) Java_tutti_internal_shm_Shm_##name

/* The fewest ranks with which a receiver stops polling a ring. */
#define MANY_RANKS (MAX_POLLED + 1)

/* Small, so that a few messages wrap the payloads, need an ACK, and throttle their sender. */
#define PAYLOAD_BYTES 16384
#define EAGER_BYTES 8192
#define BACKLOG_BYTES 4096
#define MOST_ELEMENTS 3072

#define EXCHANGES 8

static transport transports[MANY_RANKS];
static int rank_of_thread[THREADS], ranks;
static size_t counts[EXCHANGES];

/* The Makefile defines `shm` as what this points to. */
transport *own_transport(void) { return &transports[rank_of_thread[this_thread()]]; }

static void become(int rank) { rank_of_thread[this_thread()] = rank; }

static jsize count_ranks(JNIEnv *env, jarray array) {
  (void)env, (void)array;
  return ranks;
}

static void get_rank(JNIEnv *env, jintArray array, jsize index, jsize count, jint *rank) {
  (void)env, (void)array, (void)count;
  *rank = index;
}

static jobject keep(JNIEnv *env, jobject object) {
  (void)env;
  return object;
}

static void ignore(JNIEnv *env, jobject object) { (void)env, (void)object; }

static JNIEnv env = &(const struct JNINativeInterface_){.GetArrayLength = count_ranks,
                                                        .GetIntArrayRegion = get_rank,
                                                        .NewGlobalRef = keep,
                                                        .DeleteGlobalRef = ignore};

/* Does as Segments.java. */
static void connect_ranks(int count) {
  const size_t ring_bytes = sizeof(ring) + PAYLOAD_BYTES;
  char *headers = shared_memory((size_t)count * 4096);
  char *rings = shared_memory((size_t)(count * count) * ring_bytes);
  ranks = count;
  for (int rank = 0; rank < count; rank++) {
    become(rank);
    SHM(close)(&env, NULL);
    CHECK(SHM(open)(&env, NULL, rank, NULL) && SHM(grow)(&env, NULL, (jobject)&env, 2));
    shm.eager_bytes = EAGER_BYTES;
    for (int other = 0; other < count; other++) {
      char *in = rings + (size_t)(other * count + rank) * ring_bytes;
      char *out = rings + (size_t)(rank * count + other) * ring_bytes;
      SHM(connect)
      (&env, NULL, other, (jlong)(headers + other * 4096), (jlong)in, (jlong)out, -1, 0,
       ring_bytes);
      shm.peers[other].reserved = true;
      shm.peers[other].backlog_limit = BACKLOG_BYTES;
    }
  }
}

static void await(jlong started) {
  if (started == 0) return;
  CHECK(started < 0 && started != INT64_MIN);
  jlong event;
  while ((event = SHM(poll)(&env, NULL, TUTTI_POLL)) < 0) continue;
  CHECK(event >> IS(ID_SHIFT) == ~started);
}

static jlong tag_of(int sender, int number) { return sender << 16 | number; }

static void send_to(int rank, int number, size_t count) {
  uint32_t data[MOST_ELEMENTS];
  for (size_t i = 0; i < count; i++) data[i] = element(number, shm.self, i);
  await(SHM(send)(&env, NULL, rank, tag_of(shm.self, number), NULL, 0, (jlong)data,
                  (jlong)(count * sizeof *data), false));
}

/* Polling first makes some messages unexpected. */
static void receive_from(int rank, int number, size_t count) {
  uint32_t data[MOST_ELEMENTS];
  while (choose(2) == 0) SHM(pump)(&env, NULL);
  await(SHM(receive)(&env, NULL, rank, tag_of(rank, number), -1, 0, NULL, 0, (jlong)data,
                     sizeof data));
  CHECK(shm.last_bytes == count * sizeof *data);
  for (size_t i = 0; i < count; i++) CHECK(data[i] == element(number, rank, i));
}

static void prepare_pair(void) {
  static const size_t choices[] = {1, 60, 61, 1000, EAGER_BYTES / 4, MOST_ELEMENTS};
  connect_ranks(2);
  for (int i = 0; i < EXCHANGES; i++) counts[i] = choices[choose(sizeof choices / sizeof *choices)];
}

static void wrap_cells(int thread) {
  become(thread);
  for (int number = 0; number < 2 * CELLS + 2; number++) {
    if (thread == 0) send_to(1, number, 1);
    if (thread == 1) receive_from(0, number, 1);
  }
}

static void wrap_payloads(int thread) {
  become(thread);
  for (int number = 0; number < 2 * EXCHANGES && thread < 2; number++) {
    (thread == number / EXCHANGES ? send_to : receive_from)(1 - thread, number,
                                                            counts[number % EXCHANGES]);
  }
}

static void prepare_few(void) { connect_ranks(THREADS); }

static void prepare_many(void) { connect_ranks(MANY_RANKS); }

/* Every rank sends to rank 0, which has a thread to itself. The others share the rest. */
static void send_to_first(int thread) {
  for (int number = 0; number < 2; number++) {
    if (thread == 0) {
      become(0);
      send_to(0, number, 1);
      for (int rank = 0; rank < ranks; rank++) receive_from(rank, number, 1);
    }
    for (int rank = thread; rank < ranks && thread != 0; rank += THREADS - 1) {
      become(rank);
      send_to(0, number, 1);
    }
  }
}

const scenario ring_cells = {"a ring's cells", 1000, prepare_pair, wrap_cells};
const scenario ring_payloads = {"a ring's payloads", 1000, prepare_pair, wrap_payloads};
const scenario doorbell = {"the doorbell", 10000, prepare_few, send_to_first};
const scenario polled_rings = {"more senders than are polled", 40000, prepare_many, send_to_first};
