import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Knows when a pool is quiet: each of its threads has ended, or waits with no wake-up on its way.
 *
 * <p>Its monitor guards all the state of a script. A step holds it, and a worker needs it to start
 * or to leave a wait, so workers move only once the step's call has returned. Otherwise the number
 * of workers that setCorePoolSize starts would depend on how fast the first one is.
 */
final class Watch {
    private final List<Worker> workers = new ArrayList<>();
    /** A task was queued for a waiting worker, which has yet to wake. */
    private boolean isTaskOnItsWay;

    final class Worker extends Thread {
        /** Cleared by whoever ends the wait, since the thread's own state changes only later. */
        boolean isResting;
        private boolean isAtQueue;

        private Worker(Runnable body) {
            super(body);
            setUncaughtExceptionHandler((thread, thrown) -> {
                if (!(thrown instanceof Task.Failure)) {
                    thrown.printStackTrace();
                    System.exit(1);
                }
            });
        }

        @Override
        public void run() {
            synchronized (Watch.this) {
                // Waits for the step that started this thread.
            }
            super.run();
        }

        @Override
        public void interrupt() {
            // A lock restores an interrupt that came while it was awaited. Taking the monitor with
            // that lock held could deadlock.
            if (currentThread() == this) {
                super.interrupt();
                return;
            }
            synchronized (Watch.this) {
                isResting = false;
                super.interrupt();
            }
        }

        private boolean isQuiet() {
            // A hand-off succeeds only once the worker is inside the queue's own wait.
            return switch (getState()) {
                case WAITING, TIMED_WAITING -> isResting;
                case TERMINATED -> true;
                default -> false;
            };
        }
    }

    synchronized Thread newThread(Runnable body) {
        var worker = new Worker(body);
        workers.add(worker);
        return worker;
    }

    void awaitQuiet() {
        while (!isQuiet()) {
            LockSupport.parkNanos(20_000);
        }
    }

    private synchronized boolean isQuiet() {
        return !isTaskOnItsWay && workers.stream().allMatch(Worker::isQuiet);
    }

    /** The same queue, with a note taken of who waits on it. */
    @SuppressWarnings("unchecked")
    BlockingQueue<Runnable> watched(BlockingQueue<Runnable> queue) {
        Class<?>[] types = {BlockingQueue.class};
        return (BlockingQueue<Runnable>) Proxy.newProxyInstance(null, types, (self, method, args) ->
            switch (method.getName() + "/" + method.getParameterCount()) {
                case "offer/1" -> offer(queue, (Runnable) args[0]);
                case "take/0" -> take(queue, true, method, args);
                // Only the keep-alive of an `expire` step is short enough to run out.
                case "poll/2" ->
                    take(queue, ((TimeUnit) args[1]).toSeconds((Long) args[0]) > 0, method, args);
                default -> forward(queue, method, args);
            });
    }

    private synchronized boolean offer(BlockingQueue<Runnable> queue, Runnable task) {
        boolean isAccepted = queue.offer(task);
        isTaskOnItsWay = isAccepted && workers.stream().anyMatch(worker -> worker.isAtQueue);
        return isAccepted;
    }

    private Object take(BlockingQueue<Runnable> queue, boolean isLong, Method wait, Object[] args)
            throws Throwable {
        var worker = (Worker) Thread.currentThread();
        synchronized (this) {
            if (!queue.isEmpty()) {
                return queue.remove();
            }
            // Tasks arrive only at quiet points, so the queue stays empty until the next.
            worker.isAtQueue = true;
            worker.isResting = isLong && !worker.isInterrupted();
        }
        try {
            return forward(queue, wait, args);
        } finally {
            synchronized (this) {
                worker.isAtQueue = worker.isResting = isTaskOnItsWay = false;
            }
        }
    }

    private static Object forward(Object queue, Method method, Object[] args) throws Throwable {
        try {
            return method.invoke(queue, args);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }
}
