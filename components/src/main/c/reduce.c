/* The methods of classes Kernel and UnaryKernel, which run the kernels. */
#include "core.h"
#include "kernels.h"
#include "tutti_internal_reduce_Kernel.h"
#include "tutti_internal_reduce_UnaryKernel.h"

#define KERNEL(name) JNICALL Java_tutti_internal_reduce_Kernel_##name
#define UNARY_KERNEL(name) JNICALL Java_tutti_internal_reduce_UnaryKernel_##name

/* Whole cache lines, and whole elements of every size, pairs of 6 and 12 bytes included. */
#define TILE_BYTES (40 * 192)

/* Tiles copy each operand, which a pin saves, so pins pay sooner than for a plain copy. */
#define MIN_PINNED_OPERAND 256

enum { LEFT, RIGHT, TO, OPERANDS };

JNIEXPORT jint KERNEL(bestLevel)(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  return (jint)tutti_best_level();
}

JNIEXPORT jlong KERNEL(find)(JNIEnv *env, jclass type, jint level, jint op, jint element) {
  (void)env, (void)type;
  return (jlong)(uintptr_t)tutti_find_kernel(level, op, element);
}

/* Returns where a range can be read: in native memory as it lies, and of an array in `tile`. */
static const char *readable(tutti_buffer *it, size_t offset, char *tile, size_t bytes) {
  if (it->array == NULL) return it->address + offset;
  arrays_read(it, (int64_t)offset, tile, bytes);
  return tile;
}

OUT_OF_LINE void reduce_in_tiles(tutti_kernel kernel, tutti_buffer *operands, size_t bytes) {
  _Alignas(64) char tiles[2][TILE_BYTES];
  tutti_buffer *to = &operands[TO];
  for (size_t done = 0; done < bytes; done += TILE_BYTES) {
    size_t length = bytes - done < TILE_BYTES ? bytes - done : TILE_BYTES;
    const char *left = readable(&operands[LEFT], done, tiles[LEFT], length);
    const char *right = readable(&operands[RIGHT], done, tiles[RIGHT], length);
    kernel(left, right, to->array == NULL ? to->address + done : tiles[LEFT], length);
    if (to->array != NULL) arrays_write(to, (int64_t)done, tiles[LEFT], length);
  }
}

JNIEXPORT void KERNEL(run)(JNIEnv *env, jclass type, jlong function, jobject left_array,
                           jint left_type, jlong left, jobject right_array, jint right_type,
                           jlong right, jobject to_array, jint to_type, jlong to, jlong bytes) {
  (void)type;
  tutti_kernel kernel = (tutti_kernel)(uintptr_t)function;
  tutti_buffer operands[] = {[LEFT] = tutti_buffer_of(env, left_array, left_type, left, false),
                             [RIGHT] = tutti_buffer_of(env, right_array, right_type, right, false),
                             [TO] = tutti_buffer_of(env, to_array, to_type, to, true)};
  if (bytes >= MIN_PINNED_OPERAND && arrays_pin(operands, OPERANDS)) {
    kernel(operands[LEFT].address, operands[RIGHT].address, operands[TO].address, (size_t)bytes);
    arrays_unpin(operands, OPERANDS);
  } else {
    reduce_in_tiles(kernel, operands, (size_t)bytes);
  }
}

JNIEXPORT jlong UNARY_KERNEL(find)(JNIEnv *env, jclass type, jint level, jint from, jint to) {
  (void)env, (void)type;
  return (jlong)(uintptr_t)tutti_find_unary_kernel(level, from, to);
}

OUT_OF_LINE void apply_in_tiles(tutti_unary_kernel kernel, tutti_buffer *from, size_t from_bytes,
                                tutti_buffer *to, size_t to_bytes, size_t count, int divisor) {
  _Alignas(64) char read[TILE_BYTES], written[TILE_BYTES];
  const size_t most = TILE_BYTES / sizeof(double);
  for (size_t done = 0; done < count; done += most) {
    size_t part = count - done < most ? count - done : most;
    kernel(readable(from, done * from_bytes, read, part * from_bytes),
           to->array == NULL ? to->address + done * to_bytes : written, part, divisor);
    if (to->array != NULL) arrays_write(to, (int64_t)(done * to_bytes), written, part * to_bytes);
  }
}

JNIEXPORT void UNARY_KERNEL(run)(JNIEnv *env, jclass type, jlong function, jobject from_array,
                                 jint from_type, jlong from, jint from_bytes, jobject to_array,
                                 jint to_type, jlong to, jint to_bytes, jint count, jint divisor) {
  (void)type;
  tutti_unary_kernel kernel = (tutti_unary_kernel)(uintptr_t)function;
  tutti_buffer both[] = {tutti_buffer_of(env, from_array, from_type, from, false),
                         tutti_buffer_of(env, to_array, to_type, to, true)};
  if (count * from_bytes >= MIN_PINNED_OPERAND && arrays_pin(both, 2)) {
    kernel(both[0].address, both[1].address, (size_t)count, divisor);
    arrays_unpin(both, 2);
  } else {
    apply_in_tiles(kernel, &both[0], (size_t)from_bytes, &both[1], (size_t)to_bytes, (size_t)count,
                   divisor);
  }
}
