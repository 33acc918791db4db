//! Lists the files, feeds them to a pool and prints the results in order.

use crate::file::checksum;
use anyhow::{Context, Error, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{env, fs, process, thread};
use tidypool::{Policy, Pool, Queue, Reason, RunState};
use walkdir::WalkDir;

// The exit codes that a shell reports for SIGINT and SIGPIPE.
const INTERRUPTED: i32 = 130;
const BROKEN_PIPE: i32 = 141;
/// How long Ctrl-C waits for a thread that is stuck in a read or a write.
const GRACE: Duration = Duration::from_millis(500);

/// Returns the exit code.
pub fn run() -> Result<i32> {
    let args: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let dir = match &args[..] {
        [dir] if dir != Path::new("--help") => dir,
        _ => bail!("give one directory, as in: checksum DIR"),
    };
    fs::read_dir(dir).with_context(|| format!("cannot list {dir:?}"))?;

    // One worker for each core. While the queue is full, submitting waits.
    let pool = Pool::builder().queue(Queue::bounded(256)).policy(Policy::Block).build()?;
    let style = ProgressStyle::with_template("{elapsed_precise} {wide_bar} {pos}/{len} files")?;
    let bar = ProgressBar::new(0).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(100));
    let app = Arc::new(App { pool, bar, failed: AtomicBool::new(false) });

    let on_signal = app.clone();
    ctrlc::set_handler(move || {
        // Interrupts the running tasks, cancels the queued ones and refuses a blocked submitter.
        on_signal.pool.shutdown_now();
        // The main thread ends the process before this does, unless it is stuck.
        thread::sleep(GRACE);
        process::exit(on_signal.finish());
    })?;

    let Err(error) = app.hash(app.list(dir)) else { return Ok(app.finish()) };
    app.bar.finish_and_clear();
    match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(BROKEN_PIPE),
        _ => Err(error).context("cannot write the output"),
    }
}

struct App {
    pool: Pool,
    /// Counts the files found and done. It draws itself only on a terminal.
    bar: ProgressBar,
    failed: AtomicBool,
}

impl App {
    /// Links are not followed and only regular files are kept, so nothing can loop or block.
    fn list(&self, dir: &Path) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for entry in WalkDir::new(dir).into_iter().take_while(|_| !self.is_stopped()) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    files.push(entry.into_path());
                    self.bar.inc_length(1);
                }
                Ok(_) => {}
                Err(error) => self.fail(&PathBuf::from(error.path().unwrap_or(dir)), error.into()),
            }
        }
        files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        files
    }

    fn hash(&self, files: Vec<PathBuf>) -> io::Result<()> {
        // Submitting blocks, so it has its own thread, which sends the handles here in order.
        let (sender, handles) = mpsc::channel();
        let spawner = self.pool.spawner();
        thread::spawn(move || {
            for path in files {
                let name = path.clone();
                match spawner.submit_with(move |cx| checksum(&path, cx)) {
                    Err(refused) if refused.reason() == Reason::ShutDown => break,
                    handle => drop(sender.send((name, handle))),
                }
            }
        });

        let shares_screen = io::stdout().is_terminal();
        for (path, handle) in handles {
            match handle.map_err(Error::from).and_then(|handle| handle.join()?) {
                Ok(line) if shares_screen => self.bar.suspend(|| io::stdout().write_all(&line))?,
                Ok(line) => io::stdout().write_all(&line)?,
                Err(_) if self.is_stopped() => break,
                Err(error) => self.fail(&path, error),
            }
            self.bar.inc(1);
        }
        Ok(())
    }

    fn finish(&self) -> i32 {
        let interrupted = self.is_stopped();
        let (found, done) = (self.bar.length().unwrap_or(0), self.bar.position());
        self.bar.finish_and_clear();
        // The statistics are exact once the pool has ended.
        self.pool.shutdown();
        self.pool.await_termination(GRACE / 2);
        self.say(format!("pool: {}", self.pool.stats()));
        if interrupted {
            self.say(format!("interrupted; files left: {} of {found} found", found - done));
            return INTERRUPTED;
        }
        self.failed.load(Relaxed).into()
    }

    fn is_stopped(&self) -> bool {
        self.pool.state() != RunState::Running
    }

    fn fail(&self, path: &Path, error: Error) {
        self.failed.store(true, Relaxed);
        self.say(format!("{path:?}: {}", error.root_cause()));
    }

    fn say(&self, message: String) {
        // `eprintln!` would panic if standard error were a closed pipe.
        self.bar.suspend(|| writeln!(io::stderr(), "checksum: {message}").ok());
    }
}
