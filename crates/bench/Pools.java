import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/**
 * The benchmark's stream of empty tasks, on Java's pools. Each line of input is "pool producers
 * workers bound tasks", where a bound of 0 means none. Each answer is nanoseconds for each task.
 */
public class Pools {
    // In the middle of an array, so that each worker's counts have a cache line to themselves.
    static final int COUNT = 16, CHECKSUM = 17;
    static final List<AtomicLongArray> tallies = new CopyOnWriteArrayList<>();

    static AtomicLongArray newTally() {
        var tally = new AtomicLongArray(34);
        tallies.add(tally);
        return tally;
    }

    // A field of the thread is cheaper to reach than a ThreadLocal.
    static final class Worker extends Thread {
        final AtomicLongArray tally = newTally();

        Worker(Runnable body) { super(body); }
    }

    static final class Stealer extends ForkJoinWorkerThread {
        final AtomicLongArray tally = newTally();

        Stealer(ForkJoinPool pool) { super(pool); }
    }

    static void record(long number) {
        Thread thread = Thread.currentThread();
        var tally = thread instanceof Worker worker ? worker.tally : ((Stealer) thread).tally;
        tally.setPlain(CHECKSUM, tally.getPlain(CHECKSUM) + number * number);
        tally.setRelease(COUNT, tally.getPlain(COUNT) + 1);
    }

    /** ForkJoinPool's own kind of task, which saves it a wrapper. */
    static final class Action extends RecursiveAction {
        final long number;

        Action(long number) { this.number = number; }

        @Override protected void compute() { record(number); }
    }

    static long total(int index) {
        return tallies.stream().mapToLong(tally -> tally.get(index)).sum();
    }

    /** A pool whose workers have all started. */
    static ExecutorService warm(String name, int workers, int bound) throws Exception {
        ExecutorService pool;
        if (name.equals("ForkJoinPool")) {
            // Its docs advise async mode for tasks that are never joined.
            pool = new ForkJoinPool(workers, Stealer::new, null, true);
        } else {
            BlockingQueue<Runnable> queue =
                bound == 0 ? new LinkedBlockingQueue<>() : new ArrayBlockingQueue<>(bound);
            RejectedExecutionHandler block = (task, full) -> {
                try {
                    queue.put(task);
                } catch (InterruptedException e) {
                    throw new RejectedExecutionException(e);
                }
            };
            pool = new ThreadPoolExecutor(
                workers, workers, 0, TimeUnit.SECONDS, queue, Worker::new, block);
        }
        // One at a time and never through a Phaser, for which ForkJoinPool would add threads.
        var release = new CountDownLatch(1);
        for (int worker = 0; worker < workers; worker++) {
            var started = new CountDownLatch(1);
            pool.submit(() -> {
                started.countDown();
                release.await();
                return null;
            });
            started.await(100, TimeUnit.MILLISECONDS);
        }
        release.countDown();
        return pool;
    }

    static double stream(ExecutorService pool, int producers, long tasks) throws Exception {
        var gate = new Phaser(producers + 1);
        var threads = new ArrayList<Thread>();
        for (int producer = 0; producer < producers; producer++) {
            long first = producer;
            threads.add(new Thread(() -> {
                gate.arriveAndAwaitAdvance();
                gate.arriveAndAwaitAdvance();
                for (long next = first; next < tasks; next += producers) {
                    long number = next;
                    if (pool instanceof ForkJoinPool forkJoin) forkJoin.execute(new Action(number));
                    else pool.execute(() -> record(number));
                }
            }));
        }
        threads.forEach(Thread::start);
        gate.arriveAndAwaitAdvance();
        long start = System.nanoTime();
        gate.arriveAndAwaitAdvance();
        for (Thread thread : threads) thread.join();
        var last = new CountDownLatch(1);
        pool.execute(last::countDown);
        last.await();
        for (long since = System.nanoTime(); total(COUNT) < tasks; ) {
            long waited = System.nanoTime() - since;
            if (waited > 60e9) throw new AssertionError("tasks were lost");
            LockSupport.parkNanos(waited / 100);
        }
        return (double) (System.nanoTime() - start) / tasks;
    }

    static void check(long tasks) {
        long checksum = 0;
        for (long number = 0; number < tasks; number++) checksum += number * number;
        if (total(COUNT) != tasks || total(CHECKSUM) != checksum) {
            throw new AssertionError("not each task ran once");
        }
        tallies.clear();
    }

    public static void main(String[] arguments) throws Exception {
        for (var input = new Scanner(System.in); input.hasNext(); ) {
            String name = input.next();
            int producers = input.nextInt(), workers = input.nextInt(), bound = input.nextInt();
            long tasks = input.nextLong();
            ExecutorService pool = warm(name, workers, bound);
            double figure;
            try {
                figure = stream(pool, producers, tasks);
            } finally {
                pool.shutdownNow();
            }
            pool.awaitTermination(1, TimeUnit.MINUTES);
            check(tasks);
            System.out.println(figure);
        }
    }
}
