import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Every case in which tidypool is meant to differ; `docs/java.md` has the same names. Each tests
 * for its case on Java's pool alone and steers it to tidypool's answer, so that the rest of the
 * script is still compared.
 */
final class Exceptions {
    private static boolean applies(String name, boolean isTheCase) {
        if (isTheCase) {
            System.out.println("exception " + name);
        }
        return isTheCase;
    }

    static boolean refusesSizes(BlockingQueue<Runnable> queue, int core, int max) {
        boolean isUnbounded = queue instanceof LinkedBlockingQueue;
        return applies("unreachable-max", isUnbounded && max > Math.max(core, 1));
    }

    static boolean refusesPolicy(BlockingQueue<Runnable> queue, String policy) {
        boolean isHandoff = queue.size() + queue.remainingCapacity() == 0;
        return applies("nothing-to-discard", isHandoff && policy.equals("discard-oldest"));
    }

    static void beforeSubmission(ThreadPoolExecutor pool) {
        var queue = pool.getQueue();
        boolean triesQueue = !pool.isShutdown() && pool.getPoolSize() >= pool.getCorePoolSize();
        boolean meetsFullQueue = triesQueue && queue.remainingCapacity() == 0;
        if (applies("cancelled-head-makes-room", meetsFullQueue && isCancelled(queue.peek()))) {
            queue.remove();
        }
    }

    /** For a submission that did not throw. */
    static boolean refusesAfterAll(ThreadPoolExecutor pool, Task task) {
        boolean isDropped = task.fate.equals("queued") && !pool.getQueue().contains(task.entry());
        return applies("refused-after-shutdown", pool.isShutdown() && isDropped);
    }

    /** For a task that has left the queue and will never run. */
    static void afterDrop(Task task) {
        if (applies("dropped-task-resolves", task.future != null && !task.future.isDone())) {
            task.future.cancel(false);
        }
    }

    static void afterDrain(List<Runnable> drained) {
        drained.removeIf(entry -> applies("cancelled-not-handed-back", isCancelled(entry)));
    }

    static boolean ignoresCancel(Task task) {
        return applies("running-not-cancelled", task.fate.equals("running"));
    }

    /** For a task whose future has just been asked to cancel with an interrupt. */
    static boolean onlyInterrupts(Task task) {
        return applies("interrupted-keeps-outcome", task.fate.equals("running"));
    }

    /** The rest of `interrupted-keeps-outcome`: Java's future calls such a task cancelled. */
    static String outcome(Task task, String outcome) {
        return !task.future.isCancelled() ? outcome : switch (task.fate) {
            case "running" -> "pending";
            case "returned" -> "value";
            case "failed" -> "panic";
            default -> outcome;
        };
    }

    /** For a call that is about to start a worker. */
    static boolean refusesWorker(ThreadPoolExecutor pool) {
        // A worker that replaces itself after a failure adds nothing.
        boolean isAdded = !(Thread.currentThread() instanceof Watch.Worker);
        return applies("no-growth-after-shutdown", isAdded && pool.isShutdown());
    }

    private static boolean isCancelled(Runnable entry) {
        return entry instanceof Future<?> future && future.isCancelled();
    }
}
