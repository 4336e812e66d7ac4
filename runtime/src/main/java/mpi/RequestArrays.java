package mpi;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.op.Progress;

/**
 * Waits for, or tests, any, all or some of an array of requests. Where one has failed, every
 * request that finished is completed before the error is thrown.
 */
final class RequestArrays {
  private static final Status[] NO_STATUSES = {};
  private static final int NONE_ACTIVE = -1;
  private static final int NONE_FINISHED = -2;

  private RequestArrays() {}

  /** Returns null if all active requests are still running. */
  static @Nullable Status any(String call, Request[] requests, boolean wait) throws MPIException {
    Progress progress = Request.enter(call);
    try {
      int index = firstFinished(progress, checked(requests), wait);
      if (index < 0) {
        return index == NONE_ACTIVE ? Status.empty().at(MPI.UNDEFINED) : null;
      }
      Request request = requests[index];
      Status status = request.status().at(index);
      request.throwIfFailed(call, request.retire(), false);
      return status;
    } catch (Failure failure) {
      throw Errors.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Returns null if no request is active. */
  static Status @Nullable [] some(String call, Request[] requests, boolean wait)
      throws MPIException {
    Progress progress = Request.enter(call);
    try {
      int first = firstFinished(progress, checked(requests), wait);
      if (first < 0) {
        return first == NONE_ACTIVE ? null : NO_STATUSES;
      }
      Status[] statuses = new Status[requests.length - first];
      int count = 0;
      for (int i = first; i < requests.length; i++) {
        if (requests[i].isPending() && !requests[i].isRunning()) {
          statuses[count++] = requests[i].status().at(i);
        }
      }
      retireFinished(call, requests);
      return Arrays.copyOf(statuses, count);
    } catch (Failure failure) {
      throw Errors.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Returns null if any request is still running. */
  static Status @Nullable [] all(
      String call, Request[] requests, boolean wait, boolean wantsStatuses) throws MPIException {
    Progress progress = Request.enter(call);
    try {
      checked(requests);
      if (!wait) {
        progress.testRequests();
      }
      for (Request request : requests) {
        if (wait) {
          request.await(progress);
        } else if (request.isRunning()) {
          return null;
        }
      }
      Status[] statuses = wantsStatuses ? new Status[requests.length] : NO_STATUSES;
      for (int i = 0; i < statuses.length; i++) {
        statuses[i] = requests[i].status();
      }
      retireFinished(call, requests);
      return statuses;
    } catch (Failure failure) {
      throw Errors.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  static <R extends Request> R[] checked(R @Nullable [] requests) {
    R[] given = Guard.present(requests, ErrorClass.REQUEST, "the array of requests");
    for (int i = 0; i < given.length; i++) {
      if (given[i] == null) {
        throw new Failure(
            ErrorClass.REQUEST,
            "requests[" + i + "] is Java's null; put MPI.REQUEST_NULL in unused entries");
      }
    }
    return given;
  }

  private static int firstFinished(Progress progress, Request[] requests, boolean wait) {
    if (!wait) {
      progress.testRequests();
    }
    for (long idle = 0; ; idle = progress.advance(null, idle)) {
      int verdict = NONE_ACTIVE;
      for (int i = 0; i < requests.length; i++) {
        if (requests[i].isRunning()) {
          verdict = NONE_FINISHED;
        } else if (requests[i].isPending()) {
          return i;
        }
      }
      if (verdict == NONE_ACTIVE || !wait) {
        return verdict;
      }
    }
  }

  private static void retireFinished(String call, Request[] requests) throws MPIException {
    Request failed = null;
    Throwable firstError = null;
    for (Request request : requests) {
      Throwable error = request.isRunning() ? null : request.retire();
      if (error != null && failed == null) {
        failed = request;
        firstError = error;
      }
    }
    if (failed != null) {
      failed.throwIfFailed(call, firstError, true);
    }
  }
}
