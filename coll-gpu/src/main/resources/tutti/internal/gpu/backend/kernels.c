/*
 * The device kernels, in what CUDA, HIP, OpenCL C 1.2 and a host's C and C++ have in common. They
 * give the bits of the host's kernels, whose source has the rules.
 *
 * Every argument is a 64-bit word, and memory is a handle and a byte offset. Threads share nothing
 * and stride over the data, so any grid is right, and so is one plain call on a host.
 *
 * Defining TUTTI_ONLY as a REDUCTION, a DIVISION or MOVE_RUNS builds that kernel alone.
 */
#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#else
#define NO_DOUBLES
#endif
#define KERNEL __kernel void
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define THREAD get_global_id(0)
#define THREADS get_global_size(0)
typedef long i64;
typedef ulong u64;
typedef uint4 quad;
#else
#if defined(__CUDACC__) || defined(__HIP__)
#define KERNEL extern "C" __global__ void
#define INLINE static __device__ inline __attribute__((always_inline, unused))
#define THREAD ((u64)blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS ((u64)gridDim.x * blockDim.x)
#else
#define KERNEL static void
#define INLINE static inline __attribute__((unused))
#define THREAD 0
#define THREADS 1
#endif
#ifdef __clang__
#pragma clang fp contract(off)
#endif
#define GLOBAL
typedef long long i64;
typedef unsigned long long u64;
typedef struct __attribute__((aligned(16))) {
  unsigned x, y, z, w;
} quad;
#endif

#if defined(__clang__) || defined(__CUDACC__)
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#else
#define UNROLLED
#define ROLLED
#endif

/* nvcc has no pragma against fusing a product into a sum, but never fuses these. */
#ifdef __NVCC__
#define TIMES_f32(a, b) __fmul_rn(a, b)
#define TIMES_f64(a, b) __dmul_rn(a, b)
#else
#define TIMES_f32(a, b) ((a) * (b))
#define TIMES_f64(a, b) ((a) * (b))
#endif

/* OpenCL rounds the quotient of doubles correctly, but not that of floats. */
#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define QUOTIENT(a, divisor) ((double)(a) / (double)(divisor))
#else
#define QUOTIENT(a, divisor) ((a) / (float)(divisor))
#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef short i16;
typedef int i32;
typedef GLOBAL u8 *memory;

/*
 * Values are passed as their bits in a u64. from_T makes a T of them, and bits_T does the reverse.
 */
#define INTEGER(T) \
  INLINE T from_##T(u64 bits) { return (T)bits; }
#define REAL(T, Native, Bits, canonical_nan)           \
  typedef Native T;                                    \
  typedef union {                                      \
    T value;                                           \
    Bits bits;                                         \
  } both_##T;                                          \
  INLINE T from_##T(u64 bits) {                        \
    both_##T both;                                     \
    both.bits = (Bits)bits;                            \
    return both.value;                                 \
  }                                                    \
  INLINE u64 bits_##T(T value) {                       \
    both_##T both;                                     \
    both.value = value;                                \
    return value != value ? canonical_nan : both.bits; \
  }
/* clang-format off */
INTEGER(u8) INTEGER(u16) INTEGER(i16) INTEGER(i32) INTEGER(i64)
REAL(f32, float, u32, 0x7fc00000u)
#ifndef NO_DOUBLES
REAL(f64, double, u64, (u64)0x7ff80000u << 32)
#endif

/*
 * The 16-bit formats compute as floats, and round to nearest even. The exponents' biases differ by
 * 112 or not at all. Floating arithmetic normalises and rounds subnormals.
 */
typedef u16 f16;
typedef u16 bf16;
/* clang-format on */

INLINE f32 from_f16(u64 bits) {
  u32 normal = (((u32)bits & 0x7fff) << 13) + (112 << 23);
  u32 magnitude = normal < 113 << 23   ? (u32)bits_f32(from_f32(normal + (1 << 23)) - 1.0f / 16384)
                  : normal < 143 << 23 ? normal
                                       : normal | 0x7f800000;
  return from_f32(magnitude | ((u32)bits & 0x8000) << 16);
}

INLINE u64 bits_f16(f32 value) {
  u32 bits = (u32)bits_f32(value), magnitude = bits & 0x7fffffff;
  u32 rest = magnitude < 113 << 23   ? (u32)bits_f32(from_f32(magnitude) + 0.5f) - (126 << 23)
             : magnitude < 143 << 23 ? (magnitude - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13
             : value == value        ? 0x7c00
                                     : 0x7e00;
  return rest | (bits >> 16 & 0x8000);
}

INLINE f32 from_bf16(u64 bits) { return from_f32(bits << 16); }

INLINE u64 bits_bf16(f32 value) {
  u32 bits = (u32)bits_f32(value);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/*
 * A thread works on one chunk at a time: the fewest whole elements that fill whole quads. Every
 * index into one is a constant once loops are unrolled, so it lives in registers.
 */
typedef struct {
  u32 words[12];
} chunk;
#define CHUNK_BYTES(element_bytes) ((element_bytes) % 3 == 0 ? 48 : 16)

/* Reads a field of a chunk. Only a pair's index straddles words without filling them. */
INLINE u64 field(const chunk *from, u32 at, u32 bytes) {
  u64 bits = from->words[at / 4];
  if (at % 4 + bytes > 4) bits |= (u64)from->words[at / 4 + 1] << 32;
  return bits >> at % 4 * 8 & ~(u64)0 >> (64 - 8 * bytes);
}

/* Fills a field that is zero. */
INLINE void set_field(chunk *to, u32 at, u32 bytes, u64 bits) {
  bits = (bits & ~(u64)0 >> (64 - 8 * bytes)) << at % 4 * 8;
  to->words[at / 4] |= (u32)bits;
  if (at % 4 + bytes > 4) to->words[at / 4 + 1] |= (u32)(bits >> 32);
}

/* Loads `bytes` of a chunk's `size`, which is all of them at an aligned address if `wide`. */
INLINE void load(chunk *to, memory from, u32 bytes, u32 size, int wide) {
  u32 *words = to->words;
  if (wide) {
    UNROLLED for (u32 i = 0; i < 12; i += 4) {
      if (4 * i >= size) continue;
      quad four = *(GLOBAL quad *)(from + 4 * i);
      words[i] = four.x, words[i + 1] = four.y, words[i + 2] = four.z, words[i + 3] = four.w;
    }
    return;
  }
  UNROLLED for (u32 i = 0; i < 12; i++) {
    if (4 * i >= size) continue;
    u32 word = 0;
    if ((u64)from % 4 == 0 && 4 * i + 4 <= bytes) {
      word = *(GLOBAL u32 *)(from + 4 * i);
    } else {
      ROLLED for (u32 j = 0; j < 4 && 4 * i + j < bytes; j++) word |= (u32)from[4 * i + j] << 8 * j;
    }
    words[i] = word;
  }
}

INLINE void store(const chunk *from, memory to, u32 bytes, u32 size, int wide) {
  const u32 *words = from->words;
  if (wide) {
    UNROLLED for (u32 i = 0; i < 12; i += 4) {
      if (4 * i >= size) continue;
      quad four;
      four.x = words[i], four.y = words[i + 1], four.z = words[i + 2], four.w = words[i + 3];
      *(GLOBAL quad *)(to + 4 * i) = four;
    }
    return;
  }
  UNROLLED for (u32 i = 0; i < 12; i++) {
    if (4 * i >= size) continue;
    if ((u64)to % 4 == 0 && 4 * i + 4 <= bytes) {
      *(GLOBAL u32 *)(to + 4 * i) = words[i];
    } else {
      ROLLED for (u32 j = 0; j < 4 && 4 * i + j < bytes; j++) to[4 * i + j] = words[i] >> 8 * j;
    }
  }
}

/* Returns whether memcmp would put a's bytes before b's. The mask ends at the first that differs.
 */
INLINE int has_lower_bytes(u64 a, u64 b) {
  u64 differences = a ^ b, mask = ((differences ^ (differences - 1)) & ~(u64)0 / 255) * 255;
  return (a & mask) < (b & mask);
}

/*
 * Formulas. Each combines the elements at `at` of the chunks `left` and `right` into `result`. The
 * first field of each is at hand as the bits `a` and `b`.
 */
#define SET_RESULT(T, bits) set_field(&result, at, sizeof(T), bits)
#define IS_NAN(T, bits) (from_##T(bits) != from_##T(bits))
#define BELOW(T, a, b) (from_##T(a) < from_##T(b))
#define ABOVE(T, a, b) (from_##T(a) > from_##T(b))

#define DO_MAX(T) SET_RESULT(T, ABOVE(T, a, b) ? a : b)
#define DO_MIN(T) SET_RESULT(T, BELOW(T, a, b) ? a : b)
#define DO_SUM(T) SET_RESULT(T, a + b)
#define DO_PROD(T) SET_RESULT(T, (a * b))
#define DO_BAND(T) SET_RESULT(T, (a & b))
#define DO_BOR(T) SET_RESULT(T, a | b)
#define DO_BXOR(T) SET_RESULT(T, a ^ b)
#define DO_LAND(T) SET_RESULT(T, a != 0 && b != 0)
#define DO_LOR(T) SET_RESULT(T, a != 0 || b != 0)
#define DO_LXOR(T) SET_RESULT(T, (a != 0) != (b != 0))

/* Of equal operands only zeros differ, and their signs are combined. */
#define EXTREME(T, BEATS, tie)                                             \
  SET_RESULT(T, IS_NAN(T, a) || IS_NAN(T, b) ? bits_##T(from_##T(~(u64)0)) \
                : BEATS(T, a, b)             ? a                           \
                : BEATS(T, b, a)             ? b                           \
                                             : (tie))
#define DO_FMAX(T) EXTREME(T, ABOVE, (a & b))
#define DO_FMIN(T) EXTREME(T, BELOW, a | b)
#define DO_FSUM(T) SET_RESULT(T, bits_##T(from_##T(a) + from_##T(b)))
#define DO_FPROD(T) SET_RESULT(T, bits_##T(from_##T(a) * from_##T(b)))

#define DO_CPROD(T)                                                               \
  T a_re = from_##T(a), a_im = from_##T(field(left, at + sizeof(T), sizeof(T)));  \
  T b_re = from_##T(b), b_im = from_##T(field(right, at + sizeof(T), sizeof(T))); \
  SET_RESULT(T, bits_##T(TIMES_##T(a_re, b_re) - TIMES_##T(a_im, b_im)));         \
  set_field(&result, at + sizeof(T), sizeof(T),                                   \
            bits_##T(TIMES_##T(a_re, b_im) + TIMES_##T(a_im, b_re)))

/* NaN beats every number. Ties go to the lower index, and then to the lower bytes. */
#define LOCATE(T, BEATS)                                                                 \
  i32 i = (i32)field(left, at + sizeof(T), 4), j = (i32)field(right, at + sizeof(T), 4); \
  int lead = BEATS(T, a, b) - BEATS(T, b, a) + IS_NAN(T, a) - IS_NAN(T, b);              \
  int keeps = lead != 0 ? lead > 0 : i != j ? i < j : has_lower_bytes(a, b);             \
  SET_RESULT(T, keeps ? a : b);                                                          \
  set_field(&result, at + sizeof(T), 4, (u32)(keeps ? i : j))
#define DO_MINLOC(T) LOCATE(T, BELOW)
#define DO_MAXLOC(T) LOCATE(T, ABOVE)

/* A choice among registers, where an array with a varying index would be in memory. */
#define INPUT(k)        \
  (k == 1   ? in1 + at1 \
   : k == 2 ? in2 + at2 \
   : k == 3 ? in3 + at3 \
   : k == 4 ? in4 + at4 \
   : k == 5 ? in5 + at5 \
   : k == 6 ? in6 + at6 \
            : in7 + at7)

/* Every input is read before the result is written, which may therefore be any of them. */
#define REDUCE_CHUNK(combine, bytes, wide)         \
  chunk sum, next;                                 \
  load(&sum, in0 + at0 + at, bytes, size, wide);   \
  u32 k = 1;                                       \
  ROLLED do {                                      \
    load(&next, INPUT(k) + at, bytes, size, wide); \
    sum = combine(&sum, &next);                    \
  }                                                \
  while (++k < (u32)inputs)                        \
    ;                                              \
  store(&sum, to + to_at + at, bytes, size, wide)

/*
 * Defines tutti_<formula>_<T>, which combines 2 to 8 inputs from left to right. Unused inputs
 * must repeat a used one.
 */
#define REDUCTION(formula, T, element_bytes)                                                     \
  INLINE chunk combine_##formula##_##T(const chunk *left, const chunk *right) {                  \
    chunk result = {{0}};                                                                        \
    UNROLLED for (u32 at = 0; at < CHUNK_BYTES(element_bytes); at += element_bytes) {            \
      u64 a = field(left, at, sizeof(T)), b = field(right, at, sizeof(T));                       \
      DO_##formula(T);                                                                           \
    }                                                                                            \
    return result;                                                                               \
  }                                                                                              \
  KERNEL tutti_##formula##_##T(memory to, u64 to_at, u64 bytes, u64 inputs, memory in0, u64 at0, \
                               memory in1, u64 at1, memory in2, u64 at2, memory in3, u64 at3,    \
                               memory in4, u64 at4, memory in5, u64 at5, memory in6, u64 at6,    \
                               memory in7, u64 at7) {                                            \
    const u32 size = CHUNK_BYTES(element_bytes);                                                 \
    u64 addresses = (u64)(to + to_at) | (u64)(in0 + at0);                                        \
    UNROLLED for (u32 k = 1; k < 8; k++) addresses |= (u64)INPUT(k);                             \
    u64 at = THREAD * size, wide_bytes = addresses % 16 == 0 ? bytes : 0;                        \
    ROLLED for (; at + size <= wide_bytes; at += THREADS * size) {                               \
      REDUCE_CHUNK(combine_##formula##_##T, size, 1);                                            \
    }                                                                                            \
    ROLLED for (; at < bytes; at += THREADS * size) {                                            \
      u32 part = bytes - at < size ? (u32)(bytes - at) : size;                                   \
      REDUCE_CHUNK(combine_##formula##_##T, part, 0);                                            \
    }                                                                                            \
  }

#define DIVIDE_CHUNK(T, bytes, wide)                                                       \
  chunk sums, result = {{0}};                                                              \
  load(&sums, values + values_at + at, bytes, 16, wide);                                   \
  UNROLLED for (u32 i = 0; i < 16; i += sizeof(T)) {                                       \
    u64 quotient = bits_##T(QUOTIENT(from_##T(field(&sums, i, sizeof(T))), (i32)divisor)); \
    set_field(&result, i, sizeof(T), quotient);                                            \
  }                                                                                        \
  store(&result, values + values_at + at, bytes, 16, wide)

/* Defines tutti_DIVIDE_<T>, which turns sums into averages where they lie. */
#define DIVISION(T)                                                                      \
  KERNEL tutti_DIVIDE_##T(memory values, u64 values_at, u64 bytes, u64 divisor) {        \
    u64 at = THREAD * 16, wide_bytes = (u64)(values + values_at) % 16 == 0 ? bytes : 0;  \
    ROLLED for (; at + 16 <= wide_bytes; at += THREADS * 16) { DIVIDE_CHUNK(T, 16, 1); } \
    ROLLED for (; at < bytes; at += THREADS * 16) {                                      \
      u32 part = bytes - at < 16 ? (u32)(bytes - at) : 16;                               \
      DIVIDE_CHUNK(T, part, 0);                                                          \
    }                                                                                    \
  }

/*
 * Copies the packed bytes from `at` to `stop`. The table has two words for each run: its offset in
 * the unpacked (`spread`) buffer, and where it ends in the packed one.
 */
INLINE void move_range(GLOBAL const u64 *table, u64 runs, memory spread, memory packed, u64 first,
                       u64 at, u64 stop, u64 packs) {
  u64 run = 0;
  for (u64 last = runs - 1; run < last;) {
    u64 middle = (run + last) / 2;
    if (table[2 * middle + 1] > at) {
      last = middle;
    } else {
      run = middle + 1;
    }
  }
  for (; at < stop && run < runs; run++) {
    u64 start = run == 0 ? first : table[2 * run - 1], end = table[2 * run + 1];
    u32 bytes = (u32)((end < stop ? end : stop) - at);
    memory place = spread + (i64)(table[2 * run] + (at - start));
    memory from = packs ? place : packed + at, to = packs ? packed + at : place;
    int wide = bytes == 16 && ((u64)from | (u64)to) % 16 == 0;
    chunk moved;
    load(&moved, from, bytes, 16, wide);
    store(&moved, to, bytes, 16, wide);
    at += bytes;
  }
}

/* Threads split the packed bytes evenly, however uneven the runs are. */
#define MOVE_RUNS                                                                            \
  KERNEL tutti_move_runs(memory table, u64 table_at, u64 runs, memory spread, memory packed, \
                         u64 packed_at, u64 bytes, u64 packs) {                              \
    for (u64 at = THREAD * 16; at < bytes; at += THREADS * 16) {                             \
      move_range((GLOBAL const u64 *)(table + table_at), runs, spread, packed, packed_at,    \
                 packed_at + at, packed_at + (bytes - at < 16 ? bytes : at + 16), packs);    \
    }                                                                                        \
  }

/* Every reduction, as X(formula, type, bytes of an element). DeviceKernel.java chooses among them.
 */
/* clang-format off */
#define EACH_WIDTH(X, F) X(F, u8, 1) X(F, u16, 2) X(F, u32, 4) X(F, u64, 8)
#define EACH_ORDER(X, F) X(F, u8, 1) X(F, u16, 2) X(F, i16, 2) X(F, i32, 4) X(F, i64, 8)
#define EACH_REAL(X, F) X(F, f16, 2) X(F, bf16, 2) X(F, f32, 4) X(F, f64, 8)
#define EACH_PAIR(X, F) X(F, i16, 6) X(F, i32, 8) X(F, i64, 12) X(F, f32, 8) X(F, f64, 12)
#define EACH_REDUCTION(X)                                                         \
  EACH_ORDER(X, MAX) EACH_ORDER(X, MIN) EACH_WIDTH(X, SUM) EACH_WIDTH(X, PROD)    \
  EACH_WIDTH(X, LAND) EACH_WIDTH(X, LOR) EACH_WIDTH(X, LXOR)                      \
  X(BAND, u32, 4) X(BOR, u32, 4) X(BXOR, u32, 4)                                  \
  EACH_REAL(X, FMAX) EACH_REAL(X, FMIN) EACH_REAL(X, FSUM) EACH_REAL(X, FPROD)    \
  X(CPROD, f32, 8) X(CPROD, f64, 16) EACH_PAIR(X, MINLOC) EACH_PAIR(X, MAXLOC)
#define EACH_DIVISION(X) X(f16) X(bf16) X(f32) X(f64)

#ifdef TUTTI_ONLY
TUTTI_ONLY
#else
EACH_REDUCTION(REDUCTION)
EACH_DIVISION(DIVISION)
MOVE_RUNS
#endif
