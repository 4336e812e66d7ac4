/* How another library packs and unpacks a datatype's bytes. Layout.scattered gives the arguments.
 */
#ifndef TUTTI_MOVER_H
#define TUTTI_MOVER_H

#include <jni.h>

/* In place of an offset: the "array" is an Object[] of the three things below. */
#define TUTTI_SCATTERED (-1)

enum {
  TUTTI_SCATTERED_WORDS,   /* the program */
  TUTTI_SCATTERED_ARRAY,   /* the user's array, or null */
  TUTTI_SCATTERED_NUMBERS, /* a long[] of where the stream's byte 0 lies, and the mover */
};

typedef void JNICALL (*tutti_mover)(JNIEnv *env, jclass type, jlongArray words, jobject array,
                                    jlong first, jlong skip, jlong bytes, jobject packed_array,
                                    jlong packed, jboolean unpack);

#endif
