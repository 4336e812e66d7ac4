package tutti.internal.type;

/** The predefined datatypes. The kernels index a table by ordinal: keep kernels.h in step. */
public enum Element {
  /** Unsigned, unlike Java's byte. */
  BYTE(1),
  CHAR(2),
  SHORT(2),
  BOOLEAN(1),
  INT(4),
  LONG(8),
  FLOAT(4),
  DOUBLE(8),
  PACKED(1),
  INT2(4, 4, 4),
  SHORT_INT(2, 4, 4),
  LONG_INT(8, 4, 8),
  FLOAT_INT(4, 4, 4),
  DOUBLE_INT(8, 4, 8),
  FLOAT_COMPLEX(8, 0, 4),
  DOUBLE_COMPLEX(16, 0, 8);

  final int valueBytes;

  /** The size of a pair's index; 0 for what is not a pair. */
  final int indexBytes;

  final int alignment;

  Element(int bytes) {
    this(bytes, 0, bytes);
  }

  Element(int valueBytes, int indexBytes, int alignment) {
    this.valueBytes = valueBytes;
    this.indexBytes = indexBytes;
    this.alignment = alignment;
  }

  /** Returns the packed size, which leaves out a pair's padding. */
  public int bytes() {
    return valueBytes + indexBytes;
  }

  /** Returns the size of each of the numbers in this, or 0 if they differ. */
  int scalarBytes() {
    return indexBytes == 0 ? alignment : valueBytes == indexBytes ? valueBytes : 0;
  }

  /** Returns where the value and its padding end, which is where C puts a pair's index. */
  int indexOffset() {
    return Math.max(valueBytes, indexBytes);
  }
}
