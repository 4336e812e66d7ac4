package tutti.internal.calls;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.progress.Progress;

/**
 * Waits for, or tests, any, all or some of an API's array of requests, of type {@code A}. Where one
 * has failed, every request that finished is completed before the error is thrown.
 */
public abstract class RequestArrays<A, X extends Exception> {
  /** The index in the status of "any" when no request is active. */
  public static final int UNDEFINED = -32766;

  private static final CallStatus[] NO_STATUSES = {};

  private final CommHandle<X> world;

  protected RequestArrays(CommHandle<X> world) {
    this.world = world;
  }

  /** Returns the number of requests, or fails if there is no array. */
  protected abstract int length(A requests);

  /** Returns a request, or fails if its entry is empty. */
  protected abstract RequestHandle<X> get(A requests, int index);

  /** Returns null if all active requests are still running. */
  public final @Nullable CallStatus any(A requests, String call, boolean wait) throws X {
    Progress progress = MpiState.enter(world, call);
    try {
      int length =
          length(requests) > RequestScan.LONG_ARRAY ? length(requests) : checkedLength(requests);
      int index = new RequestScan<>(this, requests, length).find(wait);
      if (index < 0) {
        return index == RequestScan.NONE_ACTIVE ? CallStatus.empty().at(UNDEFINED) : null;
      }
      RequestHandle<X> request = get(requests, index);
      CallStatus status = request.status().at(index);
      request.throwIfFailed(call, request.retire(false));
      return status;
    } catch (Failure failure) {
      throw world.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Returns null if no request is active. */
  public final CallStatus @Nullable [] some(A requests, String call, boolean wait) throws X {
    Progress progress = MpiState.enter(world, call);
    try {
      int length = checkedLength(requests);
      int found = new RequestScan<>(this, requests, length).find(wait);
      if (found < 0) {
        return found == RequestScan.NONE_ACTIVE ? null : NO_STATUSES;
      }
      List<CallStatus> statuses = new ArrayList<>();
      for (int i = 0; i < length; i++) {
        RequestHandle<X> request = get(requests, i);
        if (request.isPending() && !request.isRunning()) {
          statuses.add(request.status().at(i));
        }
      }
      retireFinished(requests, call, length);
      return statuses.toArray(NO_STATUSES);
    } catch (Failure failure) {
      throw world.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /**
   * Does as {@link #all} without statuses, in one pass unless a request may fail. Such a request is
   * completed only once all have finished, so that diag_check sees what the others wrote.
   */
  public final void waitAll(A requests, String call) throws X {
    try {
      if (DeferredTransfers.tryWait(this, requests, false) != null) {
        return;
      }
    } catch (Failure failure) {
      throw world.raise(call, failure);
    }
    waitForOperations(requests, call);
  }

  private void waitForOperations(A requests, String call) throws X {
    Progress progress = MpiState.enter(world, call);
    try {
      int length = checkedLength(requests);
      boolean anyLeft = false;
      for (int i = 0; i < length; i++) {
        RequestHandle<X> request = get(requests, i);
        request.await(progress);
        if (request.mayFail()) {
          anyLeft = true;
        } else {
          request.retire(true);
        }
      }
      if (anyLeft) {
        retireFinished(requests, call, length);
      }
    } catch (Failure failure) {
      throw world.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Returns null if any request is still running. */
  public final CallStatus @Nullable [] all(
      A requests, String call, boolean wait, boolean wantsStatuses) throws X {
    Progress progress = MpiState.enter(world, call);
    try {
      int length = checkedLength(requests);
      if (!wait) {
        progress.waiting.testRequests();
      }
      for (int i = 0; i < length; i++) {
        if (wait) {
          get(requests, i).await(progress);
        } else if (get(requests, i).isRunning()) {
          return null;
        }
      }
      CallStatus[] statuses = wantsStatuses ? new CallStatus[length] : NO_STATUSES;
      for (int i = 0; i < statuses.length; i++) {
        statuses[i] = get(requests, i).status();
      }
      retireFinished(requests, call, length);
      return statuses;
    } catch (Failure failure) {
      throw world.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  /** Starts persistent requests in order, or none if one is null or already active. */
  public final void startAll(A requests, String call) throws X {
    Progress progress = MpiState.enter(world, call);
    ErrorScope<X> scope = world;
    try {
      int length = checkedLength(requests);
      for (int i = 0; i < length; i++) {
        scope = get(requests, i).scope;
        get(requests, i).requireInactive();
      }
      for (int i = 0; i < length; i++) {
        scope = get(requests, i).scope;
        get(requests, i).startInactive();
      }
    } catch (Failure failure) {
      throw scope.raise(call, failure);
    } finally {
      progress.leave();
    }
  }

  final int checkedLength(A requests) {
    int length = length(requests);
    for (int i = 0; i < length; i++) {
      get(requests, i);
    }
    return length;
  }

  private void retireFinished(A requests, String call, int length) throws X {
    RequestHandle<X> failed = null;
    Throwable firstError = null;
    for (int i = 0; i < length; i++) {
      RequestHandle<X> request = get(requests, i);
      Throwable error = request.isRunning() ? null : request.retire(true);
      if (error != null && failed == null) {
        failed = request;
        firstError = error;
      }
    }
    if (failed != null) {
      failed.throwIfFailed(call, firstError);
    }
  }
}
