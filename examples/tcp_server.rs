//! An echo server that sheds load, drains on shutdown, and breaks a read that would block for ever.
//! It listens on the loopback address and brings its own clients.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;
use tidypool::{Builder, Context, Job, Pool, Queue};

struct Connection(TcpStream);

impl Connection {
    fn echo(&self, cx: &Context<'_>) -> io::Result<()> {
        let (mut stream, mut line) = (&self.0, String::new());
        // Nothing can interrupt a read, but shutting the socket down ends it.
        let end_read = || _ = self.0.shutdown(Shutdown::Read);
        cx.on_interrupt(end_read, || BufReader::new(stream.take(1024)).read_line(&mut line))?;
        stream.write_all(if cx.is_interrupted() { b"closing\n" } else { line.as_bytes() })
    }
}

impl Job for Connection {
    fn run(&mut self, cx: &Context<'_>) {
        if let Err(error) = self.echo(cx) {
            eprintln!("connection failed: {error}");
        }
    }
}

/// A refused job comes back whole, so its client can be told.
fn accept(listener: &TcpListener, pool: &Pool<Connection>) -> io::Result<()> {
    match pool.execute_job(Connection(listener.accept()?.0)) {
        Ok(()) => Ok(()),
        Err(rejected) => rejected.into_task().0.write_all(b"busy\n"),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let pool = Builder::new().max_size(2).queue(Queue::bounded(1)).thread_name("echo").build()?;
    let connect = || {
        let client = TcpStream::connect(listener.local_addr()?)?;
        accept(&listener, &pool).map(|()| client)
    };

    // Two clients occupy the workers and one fills the queue, so the fourth is turned away.
    let (silent, mut served, mut queued, shed) = (connect()?, connect()?, connect()?, connect()?);
    assert_eq!(io::read_to_string(shed)?, "busy\n");

    // After `shutdown`, nobody new is let in, and whoever was accepted is still served.
    pool.shutdown();
    served.write_all(b"first\n")?;
    queued.write_all(b"second\n")?;
    assert_eq!(io::read_to_string(served)?, "first\n");
    assert_eq!(io::read_to_string(queued)?, "second\n");
    assert_eq!(io::read_to_string(connect()?)?, "busy\n");

    // The silent client outlasts the grace, so its task is interrupted.
    assert_eq!(pool.close(Duration::from_millis(50)).count(), 0);
    assert_eq!(io::read_to_string(silent)?, "closing\n");
    pool.wait_terminated()?;
    println!("{}", pool.stats());
    Ok(())
}
