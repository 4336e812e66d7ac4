package examples;

import java.util.Locale;
import java.util.SplittableRandom;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import tutti.gpu.DeviceBuffer;

/**
 * Trains a linear model by data-parallel gradient descent. Each rank has a share of the samples and
 * all the weights. Gradients are averaged in device memory, bucket by bucket, so that one bucket
 * travels while the next is computed. The samples follow known weights, which it should find.
 *
 * <p>The gradients are computed in Java and copied in, so that it runs on any back end. A real
 * trainer's kernels would write them through the buffer's native handle, on the device that {@link
 * DeviceBuffer#device} names. Each call follows what they have queued on the default stream, or on
 * the one given to {@link DeviceBuffer#onStream}.
 */
public final class GradientAveraging {
  private static final int SAMPLES = 2000;
  private static final int BUCKETS = 4;
  private static final int BUCKET = 32;
  private static final int WEIGHTS = BUCKETS * BUCKET;
  private static final int STEPS = 40;
  private static final float RATE = 0.8f;
  private static final double TOLERANCE = 1e-4;

  private GradientAveraging() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Comm world = MPI.COMM_WORLD;
    int first = SAMPLES * world.getRank() / world.getSize();
    float[][] samples = new float[SAMPLES * (world.getRank() + 1) / world.getSize() - first][];
    for (int i = 0; i < samples.length; i++) {
      samples[i] = draw(first + i);
    }
    float[] truth = draw(-1);
    float[] weights = new float[WEIGHTS];

    long bucketBytes = (long) BUCKET * Float.BYTES;
    try (DeviceBuffer gradient = DeviceBuffer.allocate(BUCKETS * bucketBytes)) {
      for (int step = 0; step < STEPS; step++) {
        float[] errors = new float[samples.length];
        for (int i = 0; i < samples.length; i++) {
          errors[i] = dot(samples[i], weights) - dot(samples[i], truth);
        }
        Request[] averaging = new Request[BUCKETS];
        for (int b = 0; b < BUCKETS; b++) {
          DeviceBuffer bucket = gradient.slice(b * bucketBytes, bucketBytes);
          bucket.copyFrom(shareOfMean(samples, errors, b * BUCKET));
          averaging[b] = world.iAllReduce(bucket, BUCKET, MPI.FLOAT, MPI.SUM);
        }
        Request.waitAll(averaging);

        // Every rank gets the same bits, so the copies of the weights never drift apart.
        float[] mean = new float[WEIGHTS];
        gradient.copyTo(mean);
        for (int j = 0; j < WEIGHTS; j++) {
          weights[j] -= RATE * mean[j];
        }
      }
    }

    double error = 0;
    for (int j = 0; j < WEIGHTS; j++) {
      error = Math.max(error, Math.abs(weights[j] - truth[j]));
    }
    if (world.getRank() == 0) {
      System.out.printf(Locale.ROOT, "%d weights, largest error %.1e%n", WEIGHTS, error);
    }
    MPI.Finalize();
    if (!(error < TOLERANCE)) {
      throw new IllegalStateException("the weights are off by more than " + TOLERANCE);
    }
  }

  /** Divides by the number of all samples, so that the sum over ranks is the mean. */
  private static float[] shareOfMean(float[][] samples, float[] errors, int firstWeight) {
    float[] share = new float[BUCKET];
    for (int i = 0; i < samples.length; i++) {
      for (int j = 0; j < BUCKET; j++) {
        share[j] += errors[i] * samples[i][firstWeight + j] / SAMPLES;
      }
    }
    return share;
  }

  /** Seeds each vector by its number, so that the data is the same on any number of ranks. */
  private static float[] draw(int number) {
    SplittableRandom random = new SplittableRandom(number);
    float[] vector = new float[WEIGHTS];
    for (int j = 0; j < WEIGHTS; j++) {
      vector[j] = (float) random.nextGaussian();
    }
    return vector;
  }

  private static float dot(float[] a, float[] b) {
    float sum = 0;
    for (int j = 0; j < WEIGHTS; j++) {
      sum += a[j] * b[j];
    }
    return sum;
  }
}
