//! Java's pools. One JVM serves every run, so that it stays warm and takes its turn in each round.

use crate::row::{Entry, Role};
use std::io::{BufRead, BufReader, Write};
use std::process::{self, Child, Command, Stdio};
use std::sync::Mutex;

static JVM: Mutex<Option<Child>> = Mutex::new(None);

fn fail(what: &str) -> ! {
    eprintln!(
        "error: {what}\nThe Java rows need `java` from a JDK, version 17 or later, on the PATH. \
         On Debian or Ubuntu: apt install default-jdk-headless"
    );
    process::exit(1)
}

/// It ends when this process does, and its input with it.
fn start() -> Child {
    let mut java = Command::new("java");
    // A heap that is touched in advance keeps page faults and resizing out of the timings.
    java.args(["-Xms512m", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC"]);
    java.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/Pools.java"));
    let child = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    child.unwrap_or_else(|error| fail(&format!("cannot start java: {error}")))
}

fn ask(request: &str) -> Option<f64> {
    let mut jvm = JVM.lock().unwrap();
    let (jvm, mut answer) = (jvm.get_or_insert_with(start), String::new());
    writeln!(jvm.stdin.as_mut()?, "{request}").ok()?;
    BufReader::new(jvm.stdout.as_mut()?).read_line(&mut answer).ok()?;
    answer.trim().parse().ok()
}

/// A stream of empty tasks, which tidypool should run `target` times as fast.
pub fn entry(
    name: &'static str,
    target: f64,
    producers: usize,
    workers: usize,
    bound: Option<usize>,
) -> Entry {
    let run = Box::new(move |tasks| {
        let request = format!("{name} {producers} {workers} {} {tasks}", bound.unwrap_or(0));
        vec![ask(&request).unwrap_or_else(|| fail("Pools.java gave no figure"))]
    });
    Entry { name, role: Role::Java(target), run }
}
