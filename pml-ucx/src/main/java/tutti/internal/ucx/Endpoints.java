package tutti.internal.ucx;

import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.job.Job;

/** The connection to each process, made on first use. */
final class Endpoints {
  private static final String ADDRESS_KEY = "tutti.ucx";

  private final Job job;
  private final long[] endpoints;
  private final long[] closing;

  /** Publishes the worker's address. */
  Endpoints(Job job) {
    this.job = job;
    endpoints = new long[job.size()];
    closing = new long[job.size()];
    byte[] address = Ucp.address();
    if (address == null) {
      throw new Failure(ErrorClass.OTHER, "UCX has no address; check UCX_TLS and UCX_NET_DEVICES");
    }
    job.publish(ADDRESS_KEY, address);
  }

  long to(int process) {
    long endpoint = endpoints[process];
    return endpoint != 0 ? endpoint : connect(process);
  }

  private long connect(int process) {
    long endpoint = Ucp.connect(job.lookup(process, ADDRESS_KEY));
    if (endpoint < 0) {
      throw new Failure(
          ErrorClass.OTHER,
          "UCX cannot connect to rank "
              + process
              + " of the job: "
              + Ucp.describe((int) endpoint)
              + "; check that UCX_TLS and UCX_NET_DEVICES leave a transport between the two");
    }
    endpoints[process] = endpoint;
    return endpoint;
  }

  /** Starts to flush and close them all. */
  void close() {
    for (int process = 0; process < endpoints.length; process++) {
      if (endpoints[process] != 0) {
        closing[process] = Ucp.disconnect(endpoints[process]);
        endpoints[process] = 0;
      }
    }
  }

  boolean areClosed() {
    for (int process = 0; process < closing.length; process++) {
      if (closing[process] != 0 && !Ucp.freeIfComplete(closing[process])) {
        return false;
      }
      closing[process] = 0;
    }
    return true;
  }
}
