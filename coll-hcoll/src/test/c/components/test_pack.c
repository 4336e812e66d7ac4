/* Packing and unpacking any range of a random type touches just the bytes that the type names. */
#include <string.h>

#include "buffer.h"
#include "check.h"
#include "tutti_internal_type_Program.h"

#define NODE(kind) tutti_internal_type_Program_##kind
#define MOST_BYTES 65536

/* A program as Program.java describes it, and where each byte of its packed stream lies. */
typedef struct {
  uint64_t random;
  jlong words[1024];
  size_t word_count, bytes;
  size_t places[MOST_BYTES];
} type;

/* Each generator lays a node's bytes out from 0, and says how far they reach. */
typedef struct {
  jlong node;
  size_t span;
} piece;

static piece any_node(type *it, int depth);

static piece run(type *it) {
  size_t bytes =
      below(&it->random, 2) ? (size_t)1 << below(&it->random, 5) : 1 + below(&it->random, 40);
  for (size_t i = 0; i < bytes; i++) it->places[it->bytes++] = i;
  return (piece){NODE(RUN), bytes};
}

static piece repeat(type *it, int depth, size_t most) {
  jlong *words = &it->words[it->word_count];
  it->word_count += 4;
  size_t first = it->bytes;
  piece item = any_node(it, depth - 1);
  size_t size = it->bytes - first, stride = item.span + below(&it->random, 9);
  size_t count = 1 + below(&it->random, size < 100 ? most : 3);
  for (size_t i = size; i < count * size; i++) {
    it->places[it->bytes++] = it->places[first + i - size] + stride;
  }
  memcpy(words, (jlong[]){NODE(REPEAT), (jlong)stride, (jlong)size, item.node}, 4 * sizeof(jlong));
  return (piece){words - it->words, (count - 1) * stride + item.span};
}

static piece sequence(type *it, int depth, bool is_record) {
  jlong *words = &it->words[it->word_count];
  size_t count = 2 + below(&it->random, 3), first = it->bytes, span = 0;
  it->word_count += 2 + 3 * count;
  words[0] = is_record ? NODE(RECORD) : NODE(SEQUENCE);
  words[1] = (jlong)count;
  for (size_t i = 0; i < count; i++) {
    size_t start = it->bytes, offset = i == 0 ? 0 : span + below(&it->random, 9);
    piece part = is_record ? run(it) : any_node(it, depth - 1);
    while (start < it->bytes) it->places[start++] += offset;
    memcpy(&words[2 + 3 * i], (jlong[]){(jlong)(it->bytes - first), (jlong)offset, part.node},
           3 * sizeof(jlong));
    span = offset + part.span;
  }
  return (piece){words - it->words, span};
}

static piece any_node(type *it, int depth) {
  size_t kind = depth == 0 ? 0 : below(&it->random, 4);
  return kind == 0 ? run(it) : kind == 1 ? repeat(it, depth, 4) : sequence(it, depth, kind == 2);
}

/* Stands in for the JVM: an array is the address of its elements. */
static void *pin(JNIEnv *env, jarray array, jboolean *is_copy) {
  (void)env, (void)is_copy;
  return array;
}

static void unpin(JNIEnv *env, jarray array, void *elements, jint mode) {
  (void)env, (void)array, (void)elements, (void)mode;
}

static void check_range(type *it, size_t span, size_t skip, size_t bytes, bool unpack) {
  static const struct JNINativeInterface_ jvm = {.GetPrimitiveArrayCritical = pin,
                                                 .ReleasePrimitiveArrayCritical = unpin};
  static char items[16 * MOST_BYTES], packed[MOST_BYTES];
  for (size_t i = 0; i < span; i++) items[i] = (char)(i % 127);
  for (size_t i = 0; i < bytes; i++) packed[i] = (char)(128 + i % 113);
  buffer spread = buffer_of(items, span, &it->random);
  buffer stream = buffer_of(packed, bytes, &it->random);
  Java_tutti_internal_type_Program_movePiece(&(JNIEnv){&jvm}, NULL, (jlongArray)it->words,
                                             (jobject)spread.at, 0, (jlong)skip, (jlong)bytes,
                                             (jobject)stream.at, 0, unpack);
  for (size_t i = 0; i < bytes; i++) {
    char *item = &items[it->places[skip + i]];
    *item = packed[i] = unpack ? packed[i] : *item;
  }
  CHECK(memcmp(spread.at, items, span) == 0 && memcmp(stream.at, packed, bytes) == 0);
  buffer_free(&spread);
  buffer_free(&stream);
}

void test_pack(uint64_t seed) {
  static type it;
  it.random = seed;
  for (int i = 0; i < 2000; i++) {
    it.word_count = it.bytes = 0;
    size_t span = repeat(&it, 4, 150).span;
    for (int form = 0; form < 4; form++) {
      size_t skip = form < 2 ? 0 : below(&it.random, it.bytes);
      size_t bytes = form < 2 ? it.bytes : 1 + below(&it.random, it.bytes - skip);
      check_range(&it, span, skip, bytes, form % 2);
    }
  }
}
