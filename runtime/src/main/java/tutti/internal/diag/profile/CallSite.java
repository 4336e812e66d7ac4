package tutti.internal.diag.profile;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** All ranks' calls of one name from one line. The costliest sorts first. */
final class CallSite implements Comparable<CallSite> {
  /** The time that it spent on one kind of request or one algorithm. Either may be "". */
  static final class Part {
    final String awaited;
    final String method;
    final List<String> origins = new ArrayList<>();
    long nanos;

    Part(String awaited, String method) {
      this.awaited = awaited;
      this.method = method;
    }
  }

  final String call;
  final String line;
  final String method;
  final List<Part> parts = new ArrayList<>();
  final long[] nanosByBin;
  long calls;
  long nanos;
  long bytes;
  boolean estimated;

  // The spread over the ranks that made the call.
  int ranks;
  long least = Long.MAX_VALUE;
  long most = -1;
  int leastRank;
  int mostRank;

  private final Bins bins;
  private int currentRank = -1;
  private long currentNanos;

  CallSite(String call, String line, String method, Bins bins) {
    this.call = call;
    this.line = line;
    this.method = method;
    this.bins = bins;
    nanosByBin = new long[bins.count];
  }

  /** Reads the rest of a row of a {@link Tally}. A rank's rows come together. */
  void add(int rank, DataInputStream in) throws IOException {
    if (rank != currentRank) {
      endRank();
      currentRank = rank;
    }
    Part part = part(in.readUTF(), in.readUTF());
    estimated |= in.readBoolean();
    calls += in.readLong();
    long more = in.readLong();
    nanos += more;
    currentNanos += more;
    part.nanos += more;
    bytes += in.readLong();
    for (int origins = in.readInt(); origins > 0; origins--) {
      Tally.remember(part.origins, in.readUTF());
    }
  }

  private Part part(String awaited, String algorithm) {
    for (Part part : parts) {
      if (part.awaited.equals(awaited) && part.method.equals(algorithm)) {
        return part;
      }
    }
    Part part = new Part(awaited, algorithm);
    parts.add(part);
    return part;
  }

  void endRank() {
    if (currentRank < 0) {
      return;
    }
    ranks++;
    nanosByBin[bins.of(currentRank)] += currentNanos;
    if (currentNanos < least) {
      least = currentNanos;
      leastRank = currentRank;
    }
    if (currentNanos > most) {
      most = currentNanos;
      mostRank = currentRank;
    }
    currentRank = -1;
    currentNanos = 0;
  }

  @Override
  public int compareTo(CallSite other) {
    return Long.compare(other.nanos, nanos);
  }
}
