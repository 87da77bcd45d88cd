/// Types of elements and of arrays. Arrays are dense and row-major, in the machine's byte order.
#ifndef JITC_TYPE_H_
#define JITC_TYPE_H_

#include "jitc/base.h"

typedef int32_t jitc_dtype;
enum {
  JITC_BOOL = 1,  ///< One byte. Any but 0 is read as true, and true is written as 1.
  JITC_I8 = 2,
  JITC_I16 = 3,
  JITC_I32 = 4,
  JITC_I64 = 5,
  JITC_U8 = 6,
  JITC_U16 = 7,
  JITC_U32 = 8,
  JITC_U64 = 9,
  JITC_F16 = 10,
  JITC_BF16 = 11,
  JITC_F32 = 12,
  JITC_F64 = 13,
  JITC_C64 = 14,  ///< Two f32: the real part, then the imaginary.
  JITC_C128 = 15,
  // The narrow types, which are for storage: ops on them work in f32 or in 8 bits, and round once.
  // An element of fewer than 8 bits is the low bits of a byte. The others are ignored, and written
  // as 0.
  JITC_F8E3M4 = 16,
  JITC_F8E4M3 = 17,
  JITC_F8E4M3B11FNUZ = 18,
  JITC_F8E4M3FN = 19,
  JITC_F8E4M3FNUZ = 20,
  JITC_F8E5M2 = 21,
  JITC_F8E5M2FNUZ = 22,
  JITC_F8E8M0FNU = 23,
  JITC_F4E2M1FN = 24,
  JITC_I4 = 25,
  JITC_U4 = 26,
  JITC_I2 = 27,
  JITC_U2 = 28
};

/// As StableHLO spells it: "i1", "ui8", "complex<f32>". NULL if `dtype` is none of the above.
JITC_API const char* jitc_dtype_name(jitc_dtype dtype);
/// In bytes. 0 if `dtype` is none of the above.
JITC_API size_t jitc_dtype_size(jitc_dtype dtype);

/// A dimension whose size is given only when the graph is compiled.
enum { JITC_UNKNOWN_DIM = -1 };

/// An element type and a shape. Always borrowed, from a graph or an executable.
typedef struct jitc_type jitc_type;

JITC_API jitc_dtype jitc_type_dtype(const jitc_type* type);
JITC_API size_t jitc_type_rank(const jitc_type* type);
/// jitc_type_rank() sizes, the outermost first.
JITC_API const int64_t* jitc_type_dims(const jitc_type* type);
/// The size of an array of this type, or 0 if a dimension is unknown.
JITC_API size_t jitc_type_byte_size(const jitc_type* type);

#endif  // JITC_TYPE_H_
