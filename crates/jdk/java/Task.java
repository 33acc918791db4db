import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** A gated task and its fate, as in `src/task.rs`. The watch's monitor guards every field. */
final class Task implements Runnable {
    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Watch watch;
    private final boolean fails;
    private boolean isOpen;
    private Watch.Worker runner;
    private String remark = "";
    String fate = "queued";
    Future<?> future;

    Task(Watch watch, boolean fails, boolean isOpen) {
        this.watch = watch;
        this.fails = fails;
        this.isOpen = isOpen;
    }

    @Override
    public void run() {
        synchronized (watch) {
            if (Thread.currentThread() instanceof Watch.Worker worker) {
                runner = worker;
                fate = "running";
                awaitGate();
            } else {
                remark = "+by-caller";
            }
            runner = null;
            fate = fails ? "failed" : "returned";
        }
        if (fails) {
            throw new Failure();
        }
    }

    private void awaitGate() {
        while (true) {
            if (Thread.interrupted()) {
                remark = "+interrupted";
            }
            runner.isResting = !isOpen;
            if (isOpen) {
                return;
            }
            try {
                watch.wait();
            } catch (InterruptedException interrupt) {
                remark = "+interrupted";
            }
        }
    }

    void open() {
        isOpen = true;
        if (runner != null) {
            runner.isResting = false;
            watch.notifyAll();
        }
    }

    /** What the pool's queue holds for this task. */
    Runnable entry() {
        return future == null ? this : (Runnable) future;
    }

    String describe() throws InterruptedException {
        return fate + remark + (future == null ? "" : "/" + Exceptions.outcome(this, outcome()));
    }

    private String outcome() throws InterruptedException {
        if (!future.isDone()) {
            return "pending";
        }
        try {
            future.get();
            return "value";
        } catch (CancellationException cancelled) {
            return "cancelled";
        } catch (ExecutionException failed) {
            return "panic";
        }
    }
}
