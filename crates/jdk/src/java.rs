//! The JVM that plays every script.

use crate::script::Step;
use anyhow::{Context, Result};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

pub struct Java {
    child: Child,
    input: ChildStdin,
    pub lines: Receiver<String>,
}

impl Java {
    pub fn start(classes: &str) -> Result<Self> {
        let mut child = Command::new("java")
            // The state is in a private field.
            .args(["--add-opens", "java.base/java.util.concurrent=ALL-UNNAMED"])
            // The run is too short for the optimising compiler to pay.
            .args(["-XX:TieredStopAtLevel=1", "-cp", classes, "Main"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("could not start java")?;
        let input = child.stdin.take().context("no pipe to java")?;
        let output = BufReader::new(child.stdout.take().context("no pipe from java")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Ok(Self { child, input, lines })
    }

    pub fn play(&mut self, script: &[Step]) -> Result<()> {
        let text: String = script.iter().map(|step| format!("{step}\n")).collect();
        self.input.write_all(text.as_bytes()).context("java has ended")
    }
}

impl Drop for Java {
    fn drop(&mut self) {
        // It may hang, in which case it would not notice the end of its input.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
