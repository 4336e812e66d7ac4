/* Packs and unpacks any range of a datatype's stream, by the words that Program.java writes. */
#include <stdbool.h>
#include <string.h>

#include "tutti_internal_type_Program.h"
#include "tutti_mover.h"
#include "tutti_pin.h"

#define RUN tutti_internal_type_Program_RUN
#define REPEAT tutti_internal_type_Program_REPEAT
#define RECORD tutti_internal_type_Program_RECORD

/* Records move field by field, in tiles that stay in the first-level cache between the fields. */
#define TILE_RECORDS 64

#define INLINE static inline __attribute__((always_inline))

typedef struct {
  jlong kind, stride, item_bytes, item;
} repeat;

typedef struct {
  jlong kind, count;
  struct part {
    jlong end, offset, node;
  } parts[];
} sequence;

/*
 * Bytes [skip, skip + bytes) of the node whose first byte is at `at`; `packed` holds byte `skip`.
 * Addresses are integers, since stepping past the last item may leave the buffer or wrap.
 */
typedef struct {
  jlong node;
  uintptr_t at, packed;
  size_t skip, bytes;
} range;

typedef struct {
  const jlong *words;
  bool unpack;
} walk;

/* Copies from `width` to twice as many bytes, as two moves of constant size that may overlap. */
INLINE void copy_ends(uintptr_t to, uintptr_t from, size_t bytes, size_t width) {
  memcpy((char *)to, (char *)from, width);
  memcpy((char *)to + bytes - width, (char *)from + bytes - width, width);
}

/* Short runs are the common case, and a call to libc would cost more than moving them. */
INLINE void copy(uintptr_t to, uintptr_t from, size_t bytes) {
  if (bytes > 32) {
    memmove((char *)to, (char *)from, bytes);
  } else if (bytes >= 16) {
    copy_ends(to, from, bytes, 16);
  } else if (bytes >= 8) {
    copy_ends(to, from, bytes, 8);
  } else if (bytes >= 4) {
    copy_ends(to, from, bytes, 4);
  } else if (bytes >= 2) {
    copy_ends(to, from, bytes, 2);
  } else {
    *(char *)to = *(char *)from;
  }
}

static void copy_strided(uintptr_t to, size_t to_stride, uintptr_t from, size_t from_stride,
                         size_t bytes, size_t count) {
#define EACH_BLOCK for (; count > 0; count--, to += to_stride, from += from_stride)
#define FIXED(width)                                                            \
  case width:                                                                   \
    _Pragma("GCC unroll 4") EACH_BLOCK memcpy((char *)to, (char *)from, width); \
    break;
  switch (bytes) {
    FIXED(1)
    FIXED(2)
    FIXED(4)
    FIXED(8)
    FIXED(16)
    default:
      EACH_BLOCK copy(to, from, bytes);
  }
}

INLINE void move_strided(walk w, uintptr_t at, size_t stride, uintptr_t packed,
                         size_t packed_stride, size_t bytes, size_t count) {
  if (w.unpack) {
    copy_strided(at, stride, packed, packed_stride, bytes, count);
  } else {
    copy_strided(packed, packed_stride, at, stride, bytes, count);
  }
}

/* Moves whole items that are runs or records. */
static void move_flat_items(walk w, const repeat *node, uintptr_t at, uintptr_t packed,
                            size_t count) {
  size_t stride = node->stride, size = node->item_bytes;
  if (node->item == RUN) {
    move_strided(w, at, stride, packed, size, size, count);
    return;
  }
  const sequence *record = (const sequence *)&w.words[node->item];
  for (size_t first = 0; first < count; first += TILE_RECORDS) {
    size_t tile = count - first < TILE_RECORDS ? count - first : TILE_RECORDS;
    size_t start = 0;
    for (const struct part *field = record->parts; start < size; start = field++->end) {
      move_strided(w, at + first * stride + field->offset, stride, packed + first * size + start,
                   size, field->end - start, tile);
    }
  }
}

static void move(walk w, range whole);

/*
 * Takes from the front of `rest` what lies in the child of `size` bytes at `at`, and moves it. A
 * piece of more than `half` is left in `large` instead.
 */
INLINE void take(walk w, range *rest, jlong child, uintptr_t at, size_t size, size_t half,
                 range *large) {
  size_t bytes = size - rest->skip < rest->bytes ? size - rest->skip : rest->bytes;
  range piece = {child, at, rest->packed, rest->skip, bytes};
  if (child == RUN) {
    at += piece.skip;
    copy(w.unpack ? at : piece.packed, w.unpack ? piece.packed : at, bytes);
  } else if (bytes > half) {
    *large = piece;
  } else {
    move(w, piece);
  }
  rest->packed += bytes;
  rest->bytes -= bytes;
  rest->skip = 0;
}

INLINE range move_repeat(walk w, const repeat *node, range rest) {
  range large = {0};
  size_t half = rest.bytes / 2, size = node->item_bytes, stride = node->stride;
  uintptr_t at = rest.at + rest.skip / size * stride;
  rest.skip %= size;
  bool flat = node->item == RUN || w.words[node->item] == RECORD;
  while (rest.bytes > 0) {
    if (flat && rest.skip == 0 && rest.bytes >= size) {
      size_t count = rest.bytes / size;
      move_flat_items(w, node, at, rest.packed, count);
      at += count * stride;
      rest.packed += count * size;
      rest.bytes -= count * size;
    } else {
      take(w, &rest, node->item, at, size, half, &large);
      at += stride;
    }
  }
  return large;
}

/* Finds the part that holds byte `skip`. */
static const struct part *seek(const sequence *node, size_t skip) {
  jlong low = 0, high = skip == 0 ? 0 : node->count - 1;
  while (low < high) {
    jlong middle = (low + high) / 2;
    if ((size_t)node->parts[middle].end > skip) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return &node->parts[low];
}

INLINE range move_sequence(walk w, const sequence *node, range rest) {
  range large = {0};
  size_t half = rest.bytes / 2;
  const struct part *part = seek(node, rest.skip);
  size_t start = part == node->parts ? 0 : part[-1].end;
  for (rest.skip -= start; rest.bytes > 0; start = part++->end) {
    take(w, &rest, part->node, rest.at + part->offset, part->end - start, half, &large);
  }
  return large;
}

/*
 * Recurses only into pieces of at most half the range, and loops on the one that may be larger. So
 * however deeply a type nests, a range of 2^n bytes takes at most n + 1 frames.
 */
static void move(walk w, range whole) {
  while (whole.bytes > 0) {
    const jlong *node = &w.words[whole.node];
    whole = *node == REPEAT ? move_repeat(w, (const repeat *)node, whole)
                            : move_sequence(w, (const sequence *)node, whole);
  }
}

JNIEXPORT void JNICALL Java_tutti_internal_type_Program_movePiece(JNIEnv *env, jclass type,
                                                                  jlongArray words, jobject array,
                                                                  jlong first, jlong skip,
                                                                  jlong bytes, jobject packed_array,
                                                                  jlong packed, jboolean unpack) {
  (void)type;
  tutti_pin program = tutti_pin_memory(env, words, 0);
  tutti_pin items = tutti_pin_memory(env, array, first);
  tutti_pin stream = tutti_pin_memory(env, packed_array, packed);
  walk w = {program.elements, unpack};
  move(w, (range){0, (uintptr_t)items.at, (uintptr_t)stream.at, skip, bytes});
  tutti_unpin_written(env, unpack ? items : stream);
  tutti_unpin_read(env, unpack ? stream : items);
  tutti_unpin_read(env, program);
}

JNIEXPORT jlong JNICALL Java_tutti_internal_type_Program_mover(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  tutti_mover mover = Java_tutti_internal_type_Program_movePiece;
  return (jlong)(uintptr_t)mover;
}
