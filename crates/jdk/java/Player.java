import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Plays one script on Java's pool, as `src/player.rs` does on tidypool. */
final class Player {
    private static final String[] STATES = {"Running", "Shutdown", "Stop", "Tidying", "Terminated"};

    private final Watch watch = new Watch();
    private final List<Task> tasks = new ArrayList<>();
    private BlockingQueue<Runnable> queue;
    private ThreadPoolExecutor pool;

    String play(String[] step) throws Exception {
        Object reply;
        synchronized (watch) {
            reply = call(step);
        }
        watch.awaitQuiet();
        if (pool == null) {
            return reply.toString();
        }
        synchronized (watch) {
            pool.setKeepAliveTime(1, TimeUnit.DAYS);
            var line = new StringBuilder(reply + " | " + state());
            line.append(" size=" + pool.getPoolSize() + " active=" + pool.getActiveCount());
            line.append(" largest=" + pool.getLargestPoolSize() + " queued=" + queue.size() + " |");
            for (Task task : tasks) {
                noteIfDropped(task, step[0]);
                line.append(" " + task.describe());
            }
            return line.toString();
        }
    }

    private Object call(String[] step) {
        if (step[0].matches("cancel|interrupt|remove") && task(step).future == null) {
            return "no-handle";
        }
        return switch (step[0]) {
            case "build" -> build(number(step[1]), number(step[2]), step[3], step[4]);
            case "execute", "submit" -> offer(step[0], step[2], step[3]);
            case "open" -> ok(task(step)::open);
            case "cancel" ->
                !Exceptions.ignoresCancel(task(step)) && task(step).future.cancel(false);
            case "interrupt" ->
                task(step).future.cancel(true) | Exceptions.onlyInterrupts(task(step));
            case "remove" -> pool.remove(task(step).entry());
            case "resize" -> resize(number(step[1]), number(step[2]));
            case "policy" -> Exceptions.refusesPolicy(queue, step[1])
                ? "refused" : ok(() -> pool.setRejectedExecutionHandler(policy(step[1])));
            case "core-timeout" -> ok(() -> pool.allowCoreThreadTimeOut(step[1].equals("true")));
            case "expire" -> ok(() -> pool.setKeepAliveTime(100, TimeUnit.MICROSECONDS));
            case "prestart" -> pool.prestartCoreThread();
            case "prestart-all" -> pool.prestartAllCoreThreads();
            case "purge" -> ok(pool::purge);
            case "drain" -> count(drain());
            case "shutdown" -> ok(pool::shutdown);
            case "shutdown-now" -> count(pool.shutdownNow());
            default -> throw new IllegalArgumentException(step[0]);
        };
    }

    private String build(int core, int max, String capacity, String policy) {
        queue = switch (capacity) {
            case "unbounded" -> new LinkedBlockingQueue<>();
            case "handoff" -> new SynchronousQueue<>();
            default -> new ArrayBlockingQueue<>(number(capacity));
        };
        if (Exceptions.refusesSizes(queue, core, max) || Exceptions.refusesPolicy(queue, policy)) {
            return "refused";
        }
        try {
            pool = new ThreadPoolExecutor(core, max, 1, TimeUnit.DAYS, watch.watched(queue),
                body -> Exceptions.refusesWorker(pool) ? null : watch.newThread(body),
                policy(policy));
            return "ok";
        } catch (IllegalArgumentException invalid) {
            return "refused";
        }
    }

    private String offer(String method, String ending, String gate) {
        var task = new Task(watch, ending.equals("fails"), gate.equals("open"));
        tasks.add(task);
        Exceptions.beforeSubmission(pool);
        try {
            if (method.equals("submit")) {
                task.future = pool.submit(task);
            } else {
                pool.execute(task);
            }
            if (!Exceptions.refusesAfterAll(pool, task)) {
                return "ok";
            }
        } catch (Task.Failure failure) {
            return "failed";
        } catch (RejectedExecutionException rejection) {
            // Reported below.
        }
        task.future = null;
        task.fate = "rejected";
        return "refused";
    }

    private String resize(int core, int max) {
        if (Exceptions.refusesSizes(queue, core, max)) {
            return "refused";
        }
        // Java sets one at a time, and checks each against the other's old value.
        if (max >= pool.getCorePoolSize()) {
            pool.setMaximumPoolSize(max);
        }
        pool.setCorePoolSize(core);
        pool.setMaximumPoolSize(max);
        return "ok";
    }

    private List<Runnable> drain() {
        var drained = new ArrayList<Runnable>();
        pool.getQueue().drainTo(drained);
        return drained;
    }

    private static int count(List<Runnable> drained) {
        Exceptions.afterDrain(drained);
        return drained.size();
    }

    private void noteIfDropped(Task task, String step) {
        boolean isCancelled = task.future != null && task.future.isCancelled();
        if (task.fate.equals("queued") && (isCancelled || !queue.contains(task.entry()))) {
            task.fate = switch (step) {
                case "execute", "submit" -> "discarded";
                case "cancel", "interrupt" -> "cancelled";
                case "remove" -> "removed";
                case "drain", "shutdown-now" -> "handed-back";
                default -> "lost";
            };
            Exceptions.afterDrop(task);
        }
    }

    /** No public method tells STOP from SHUTDOWN. */
    private String state() throws ReflectiveOperationException {
        var ctl = ThreadPoolExecutor.class.getDeclaredField("ctl");
        ctl.setAccessible(true);
        return STATES[(((AtomicInteger) ctl.get(pool)).get() >> 29) + 1];
    }

    private static RejectedExecutionHandler policy(String name) {
        return switch (name) {
            case "abort" -> new ThreadPoolExecutor.AbortPolicy();
            case "caller-runs" -> new ThreadPoolExecutor.CallerRunsPolicy();
            case "discard" -> new ThreadPoolExecutor.DiscardPolicy();
            case "discard-oldest" -> new ThreadPoolExecutor.DiscardOldestPolicy();
            default -> throw new IllegalArgumentException(name);
        };
    }

    private Task task(String[] step) {
        return tasks.get(number(step[1]));
    }

    private static int number(String word) {
        return Integer.parseInt(word);
    }

    private static String ok(Runnable call) {
        call.run();
        return "ok";
    }
}
