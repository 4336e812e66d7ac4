package tutti.internal.coll;

import tutti.spi.CollComponent;

/**
 * Marks the component that is always on and always last. Its module opens for any team and serves
 * every call with plans, so the vote on the other modules can run on it.
 */
public interface Fallback extends CollComponent {}
