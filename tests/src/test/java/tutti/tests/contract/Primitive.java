package tutti.tests.contract;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import mpi.MPI;

/** Java's primitive types, and the way between their arrays and raw bytes. */
enum Primitive {
  BOOLEAN(boolean.class, 1),
  BYTE(byte.class, 1),
  CHAR(char.class, 2),
  SHORT(short.class, 2),
  INT(int.class, 4),
  LONG(long.class, 8),
  FLOAT(float.class, 4),
  DOUBLE(double.class, 8);

  final Class<?> type;
  final int bytes;

  Primitive(Class<?> type, int bytes) {
    this.type = type;
    this.bytes = bytes;
  }

  static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }

  /** Brings a value into this type's range, as MPI sees it: bytes are unsigned. */
  long narrow(long value) {
    return switch (this) {
      case BOOLEAN -> value & 1;
      case BYTE -> value & 0xff;
      case CHAR -> (char) value;
      case SHORT -> (short) value;
      case INT -> (int) value;
      case LONG, FLOAT, DOUBLE -> value;
    };
  }

  ByteBuffer put(ByteBuffer to, long value) {
    return switch (this) {
      case BOOLEAN, BYTE -> to.put((byte) value);
      case CHAR, SHORT -> to.putShort((short) value);
      case INT -> to.putInt((int) value);
      case LONG -> to.putLong(value);
      case FLOAT -> to.putFloat((float) value);
      case DOUBLE -> to.putDouble((double) value);
    };
  }

  Buffer view(ByteBuffer bytes) {
    return switch (this) {
      case BOOLEAN, BYTE -> bytes;
      case CHAR -> bytes.asCharBuffer();
      case SHORT -> bytes.asShortBuffer();
      case INT -> bytes.asIntBuffer();
      case LONG -> bytes.asLongBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
    };
  }

  Buffer slice(Object array, int from) {
    return switch (this) {
      case BOOLEAN -> throw new IllegalArgumentException("no buffer holds booleans");
      case BYTE -> MPI.slice((byte[]) array, from);
      case CHAR -> MPI.slice((char[]) array, from);
      case SHORT -> MPI.slice((short[]) array, from);
      case INT -> MPI.slice((int[]) array, from);
      case LONG -> MPI.slice((long[]) array, from);
      case FLOAT -> MPI.slice((float[]) array, from);
      case DOUBLE -> MPI.slice((double[]) array, from);
    };
  }

  void copyToArray(byte[] image, Object array) {
    ByteBuffer from = wrap(image);
    switch (this) {
      case BOOLEAN -> {
        for (int i = 0; i < image.length; i++) {
          ((boolean[]) array)[i] = image[i] != 0;
        }
      }
      case BYTE -> from.get((byte[]) array);
      case CHAR -> from.asCharBuffer().get((char[]) array);
      case SHORT -> from.asShortBuffer().get((short[]) array);
      case INT -> from.asIntBuffer().get((int[]) array);
      case LONG -> from.asLongBuffer().get((long[]) array);
      case FLOAT -> from.asFloatBuffer().get((float[]) array);
      case DOUBLE -> from.asDoubleBuffer().get((double[]) array);
    }
  }

  void copyFromArray(Object array, byte[] image) {
    ByteBuffer to = wrap(image);
    switch (this) {
      case BOOLEAN -> {
        for (boolean value : (boolean[]) array) {
          to.put((byte) (value ? 1 : 0));
        }
      }
      case BYTE -> to.put((byte[]) array);
      case CHAR -> to.asCharBuffer().put((char[]) array);
      case SHORT -> to.asShortBuffer().put((short[]) array);
      case INT -> to.asIntBuffer().put((int[]) array);
      case LONG -> to.asLongBuffer().put((long[]) array);
      case FLOAT -> to.asFloatBuffer().put((float[]) array);
      case DOUBLE -> to.asDoubleBuffer().put((double[]) array);
    }
  }
}
