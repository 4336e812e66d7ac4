package tutti.internal.diag.trace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.diag.Json;
import tutti.internal.diag.Words;

/**
 * One rank's events. Each is a record in the spool until Finalize, when its time is known:
 *
 * <pre>
 * shape (1 byte) | track (4) | begin (8) | end or envelope (8) | length (4) | members, as JSON
 * </pre>
 */
final class Timeline {
  private enum Shape {
    /** Names a process or a track. */
    LABEL(40),
    /** Time that a thread spent. */
    SLICE(80),
    /** Time that an operation took, on no thread. It is written as two events. */
    LIFETIME(240),
    /** One end of a message. */
    ARROW(120),
    /** A message that counts, though this end of it is not shown. */
    UNSEEN(0),
    /** The place of what did not become a message. */
    VOID(0);

    /** About what the file needs beyond the record's own text. */
    private final int weight;

    Shape(int weight) {
      this.weight = weight;
    }
  }

  /** The track of a message's end that no recorded call completed. */
  static final int NO_TRACK = -1;

  /** Viewers show a process's id beside its name, and take 0 for the kernel. */
  private static final int FIRST_PID = 100_000;

  private static final int HEADER_BYTES = 25;
  private static final int PIECE_CHARS = 1 << 17;

  private final Spool spool = new Spool();
  private final int rank;
  private final int jobSize;
  private long records;
  private long weight;
  private int tracks;

  Timeline(int rank, int jobSize, String host) {
    this.rank = rank;
    this.jobSize = jobSize;
    label(0, "process_name", "rank " + rank + " on " + host);
    add(
        Shape.LABEL,
        0,
        0,
        0,
        "\"name\":\"process_sort_index\",\"args\":{\"sort_index\":" + rank + "}");
  }

  /** Returns about how many bytes of the file the events so far will take. */
  long weight() {
    return weight;
  }

  /** See {@link Spool#trouble}. */
  @Nullable IOException trouble() {
    return spool.trouble();
  }

  /** Adds a track, and returns its number. */
  int track(String name) {
    label(tracks, "thread_name", name);
    return tracks++;
  }

  private void label(int track, String what, String name) {
    StringBuilder members = new StringBuilder("\"name\":\"" + what + "\",\"args\":{\"name\":");
    Json.quote(members, Words.safe(name));
    add(Shape.LABEL, track, 0, 0, members.append('}').toString());
  }

  /** Adds a slice, which must not overlap another of its track. */
  void slice(int track, long begin, long end, Caption caption) {
    add(Shape.SLICE, track, begin, end, caption.toString());
  }

  void lifetime(long begin, long end, Caption caption) {
    add(Shape.LIFETIME, 0, begin, end, caption.toString());
  }

  /** Keeps a send's or a receive's place in the order of matching, for {@link #arrow}. */
  long reserve() {
    weight += Shape.ARROW.weight;
    return add(Shape.VOID, 0, 0, 0, "");
  }

  /** Fills a place with one end of a message, at a time within a slice of the track. */
  void arrow(long place, int track, long time, long envelope) {
    Shape shape = track == NO_TRACK ? Shape.UNSEEN : Shape.ARROW;
    spool.replace(place, encode(shape, track, time, envelope, ""));
  }

  private long add(Shape shape, int track, long begin, long end, String members) {
    records++;
    weight += shape.weight + members.length();
    return spool.append(encode(shape, track, begin, end, members));
  }

  @SuppressWarnings("EnumOrdinal") // The process that writes a record reads it back.
  private static byte[] encode(Shape shape, int track, long begin, long end, String members) {
    ByteBuffer record = ByteBuffer.allocate(HEADER_BYTES + members.length());
    record.put((byte) shape.ordinal()).putInt(track).putLong(begin).putLong(end);
    return record.putInt(members.length()).put(members.getBytes(US_ASCII)).array();
  }

  /** Hands over the events in pieces, none empty, with a comma before each event. Only once. */
  void drain(Clock clock, Consumer<byte[]> pieces) throws IOException {
    try (spool) {
      DataInputStream in = new DataInputStream(spool.read());
      Shape[] shapes = Shape.values();
      Arrows arrows = new Arrows(rank);
      StringBuilder json = new StringBuilder();
      for (long index = 0; index < records; index++) {
        Shape shape = shapes[in.readByte()];
        int track = in.readInt();
        long begin = clock.shared(in.readLong());
        long last = in.readLong();
        String members = new String(in.readNBytes(in.readInt()), US_ASCII);
        switch (shape) {
          case LABEL -> open(json, 'M', track, 0).append(members).append('}');
          case SLICE -> {
            micros(open(json, 'X', track, begin).append("\"dur\":"), clock.shared(last) - begin);
            json.append(',').append(members).append('}');
          }
          case LIFETIME -> {
            String id = "\"cat\":\"request\",\"id2\":{\"local\":\"" + index + "\"},";
            open(json, 'b', track, begin).append(id).append(members).append('}');
            open(json, 'e', track, clock.shared(last)).append(id);
            json.append(Caption.nameIn(members)).append('}');
          }
          case ARROW -> {
            boolean ends = Arrows.isIncoming(last);
            open(json, ends ? 'f' : 's', track, begin).append(ends ? "\"bp\":\"e\"," : "");
            json.append("\"cat\":\"message\",\"name\":\"message\",\"id\":\"0x");
            json.append(Long.toHexString(arrows.next(last))).append("\"}");
          }
          case UNSEEN -> arrows.next(last);
          case VOID -> {}
        }
        if (json.length() >= PIECE_CHARS || (index == records - 1 && !json.isEmpty())) {
          pieces.accept(json.toString().getBytes(US_ASCII));
          json.setLength(0);
        }
      }
    }
  }

  /** Thread ids are unique in the job, and the first track's is its process's, as in Linux. */
  private StringBuilder open(StringBuilder json, char phase, int track, long time) {
    int pid = FIRST_PID + rank;
    json.append(",\n{\"ph\":\"").append(phase).append("\",\"pid\":").append(pid);
    json.append(",\"tid\":").append(pid + (long) track * jobSize).append(",\"ts\":");
    micros(json, time);
    return json.append(',');
  }

  private static void micros(StringBuilder json, long nanos) {
    json.append(nanos / 1000).append('.').append(Long.toString(1000 + nanos % 1000), 1, 4);
  }
}
