package tutti.tests.differential;

import java.util.stream.IntStream;
import mpi.MPI;

/** A line of a script being played: its arguments, taken in order, and the answer so far. */
final class Line {
  final String verb;
  final StringBuilder answer = new StringBuilder();
  private final String[] words;
  private int taken = 1;

  Line(String text) {
    words = text.split(" ", -1);
    verb = words[0];
  }

  int next() {
    return Integer.parseInt(words[taken++]);
  }

  int[] list() {
    return IntStream.generate(this::next).limit(next()).toArray();
  }

  boolean[] flags() {
    boolean[] flags = new boolean[next()];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = next() != 0;
    }
    return flags;
  }

  void say(long... values) {
    for (long value : values) {
      answer.append(' ').append(value);
    }
  }

  void sayAll(int[] values) {
    IntStream.of(values).forEach(this::say);
  }

  /** The libraries give their named constants different values. */
  void sayRank(int rank) {
    say(rank == MPI.UNDEFINED ? -1 : rank == MPI.PROC_NULL ? -2 : rank);
  }

  void sayDigest(byte[] bytes, int length) {
    long hash = 0;
    for (int i = 0; i < length; i++) {
      hash = hash * 1000003 + (bytes[i] & 0xff) + 1;
    }
    say(hash);
  }

  /** Returns the bytes that the C driver makes of the same seed. */
  static byte[] noise(int length, int seed) {
    byte[] bytes = new byte[length];
    for (int i = 0, state = seed; i < length; i++) {
      state = state * 1664525 + 1013904223;
      bytes[i] = (byte) (state >>> 24);
    }
    return bytes;
  }
}
