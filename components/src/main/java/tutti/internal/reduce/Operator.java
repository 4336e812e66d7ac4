package tutti.internal.reduce;

/** The predefined operations. The kernels index a table by ordinal: keep kernels.h in step. */
public enum Operator {
  MAX,
  MIN,
  SUM,
  PROD,
  LAND,
  BAND,
  LOR,
  BOR,
  LXOR,
  BXOR,
  MINLOC,
  MAXLOC,
  REPLACE,
  NO_OP,
  /** A sum, which each rank that gets a result divides by the number of its contributions. */
  AVG
}
