package tutti.tests.contract;

import java.nio.ByteBuffer;
import mpi.Datatype;
import mpi.MPI;
import tutti.Half;

/** The predefined datatypes, each one or two fields laid out as in a C struct. */
@SuppressWarnings("ImmutableEnumChecker") // The datatypes are MPI's constants.
enum Scalar {
  BOOLEAN(MPI.BOOLEAN, Family.LOGICAL, Primitive.BOOLEAN),
  BYTE(MPI.BYTE, Family.INTEGER, Primitive.BYTE),
  CHAR(MPI.CHAR, Family.INTEGER, Primitive.CHAR),
  SHORT(MPI.SHORT, Family.INTEGER, Primitive.SHORT),
  INT(MPI.INT, Family.INTEGER, Primitive.INT),
  LONG(MPI.LONG, Family.INTEGER, Primitive.LONG),
  FLOAT(MPI.FLOAT, Family.REAL, Primitive.FLOAT),
  DOUBLE(MPI.DOUBLE, Family.REAL, Primitive.DOUBLE),
  FLOAT16(MPI.FLOAT16, Family.REAL, Primitive.SHORT),
  BFLOAT16(MPI.BFLOAT16, Family.REAL, Primitive.SHORT),
  PACKED(MPI.PACKED, Family.OPAQUE, Primitive.BYTE),
  FLOAT_COMPLEX(MPI.FLOAT_COMPLEX, Family.COMPLEX, Primitive.FLOAT, Primitive.FLOAT),
  DOUBLE_COMPLEX(MPI.DOUBLE_COMPLEX, Family.COMPLEX, Primitive.DOUBLE, Primitive.DOUBLE),
  INT2(MPI.INT2, Family.PAIR, Primitive.INT, Primitive.INT),
  SHORT_INT(MPI.SHORT_INT, Family.PAIR, Primitive.SHORT, Primitive.INT),
  LONG_INT(MPI.LONG_INT, Family.PAIR, Primitive.LONG, Primitive.INT),
  FLOAT_INT(MPI.FLOAT_INT, Family.PAIR, Primitive.FLOAT, Primitive.INT),
  DOUBLE_INT(MPI.DOUBLE_INT, Family.PAIR, Primitive.DOUBLE, Primitive.INT);

  /** Types that accept the same operations. */
  enum Family {
    LOGICAL,
    INTEGER,
    REAL,
    COMPLEX,
    PAIR,
    OPAQUE
  }

  final Datatype type;
  final Family family;
  final Primitive[] fields;
  final int size;

  /** The distance from one field to the next. */
  final int alignment;

  Scalar(Datatype type, Family family, Primitive... fields) {
    this.type = type;
    this.family = family;
    this.fields = fields;
    Primitive last = fields[fields.length - 1];
    size = fields.length == 1 ? last.bytes : fields[0].bytes + last.bytes;
    alignment = Math.max(fields[0].bytes, last.bytes);
  }

  boolean isHalf() {
    return this == FLOAT16 || this == BFLOAT16;
  }

  int extent() {
    return alignment * fields.length;
  }

  /** Returns the type of array in which programs keep this. */
  Primitive natural() {
    return family == Family.PAIR ? Primitive.BYTE : fields[0];
  }

  /** Packs whole numbers, one for each field of each element. */
  byte[] pack(long[] values) {
    return pack(values, 1);
  }

  /** Does the same, and divides floating-point numbers. */
  byte[] pack(long[] values, int divisor) {
    byte[] bytes = new byte[values.length / fields.length * size];
    ByteBuffer packed = Primitive.wrap(bytes);
    for (int i = 0; i < values.length; i += fields.length) {
      for (int field = 0; field < fields.length; field++) {
        double quotient = (double) values[i + field] / divisor;
        if (isHalf()) {
          Half format = this == FLOAT16 ? Half.FLOAT16 : Half.BFLOAT16;
          packed.putShort(format.fromFloat((float) quotient));
        } else if (divisor == 1) {
          fields[field].put(packed, values[i + field]);
        } else if (fields[field] == Primitive.FLOAT) {
          packed.putFloat((float) quotient);
        } else {
          packed.putDouble(quotient);
        }
      }
    }
    return bytes;
  }
}
