import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The counterexample of `tla/configs/Jdk-stranded.cfg` on a real JVM: a task that was accepted never
 * runs, and the pool never ends. It needs nothing else here: `java Stranded.java [TRIALS]`.
 *
 * <p>With no argument, a slow thread factory forces the order. With one, that many pools race
 * unaided. Either way it reports what it saw, and a JDK without the fault is no error.
 */
final class Stranded {
    private static final long PATIENCE_SECONDS = 60;
    private static final ExecutorService CALLERS = Executors.newCachedThreadPool();

    public static void main(String[] args) throws Exception {
        try {
            System.out.println(args.length == 0 ? forced() : unaided(Integer.parseUnsignedInt(args[0])));
        } finally {
            CALLERS.shutdownNow();
        }
    }

    private static String forced() throws Exception {
        var reserved = new CompletableFuture<Void>();
        var resume = new CompletableFuture<Void>();
        var pool = newPool(worker -> {
            reserved.complete(null);
            // A later JDK may make the other calls wait for this one.
            resume.completeOnTimeout(null, PATIENCE_SECONDS, TimeUnit.SECONDS).join();
            return new Thread(worker);
        });

        var first = CALLERS.submit(() -> accepts(pool)); // Counts a worker, and enters the factory.
        reserved.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        boolean isAccepted = accepts(pool); // Sees that count, and leaves its task in the queue.
        pool.shutdown();
        resume.complete(null); // The first call finds the pool shut down, and starts no thread.
        first.get();

        return isAccepted && isStranded(pool)
                ? "Java's pool strands an accepted task and never ends: " + pool
                : "note: this JDK did not strand the task, unlike those in docs/auditing.md";
    }

    private static String unaided(int trials) throws Exception {
        int stranded = 0;
        for (int trial = 0; trial < trials; trial++) {
            var pool = newPool(Executors.defaultThreadFactory());
            var start = new CyclicBarrier(2);
            var first = CALLERS.submit(() -> {
                start.await();
                return accepts(pool);
            });
            start.await();
            accepts(pool);
            pool.shutdown();
            first.get();
            stranded += isStranded(pool) ? 1 : 0;
        }
        return stranded + " of " + trials + " pools stranded a task unaided";
    }

    /** The same settings as `Executors.newFixedThreadPool(1, factory)`. */
    private static ThreadPoolExecutor newPool(ThreadFactory factory) {
        return new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), factory);
    }

    private static boolean accepts(ThreadPoolExecutor pool) {
        try {
            pool.execute(() -> {});
            return true;
        } catch (RejectedExecutionException refused) {
            return false;
        }
    }

    /** Once every call has returned, a pool that never had a worker has no thread to change that. */
    private static boolean isStranded(ThreadPoolExecutor pool) {
        return pool.getLargestPoolSize() == 0 && !pool.getQueue().isEmpty() && !pool.isTerminated();
    }
}
