//! The `checksum` example, run as a user runs it.

// Other systems lack sparse files, or refuse names that are not UTF-8.
#![cfg(all(target_os = "linux", not(loom)))]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};
use tempfile::{TempDir, tempdir};

// The digests of "", "abc" and a million times "a", from the SHA-256 test vectors.
const EMPTY: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const MILLION: &str = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";

/// Built here because `cargo test --test checksum` would leave the example stale.
static EXAMPLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let args = ["build", "--profile=test", "--example=checksum", "--message-format=json"];
    let built = Command::new(env!("CARGO")).args(args).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let messages = String::from_utf8(built.stdout).unwrap();
    messages.rsplit_once(r#""executable":""#).unwrap().1.split('"').next().unwrap().into()
});

/// A directory whose files each hold "abc".
fn tree(names: impl IntoIterator<Item = impl AsRef<[u8]>>) -> TempDir {
    let dir = tempdir().unwrap();
    for name in names {
        let path = dir.path().join(OsStr::from_bytes(name.as_ref()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "abc").unwrap();
    }
    dir
}

/// Adds sparse files that would take hours to hash, and more of them than the queue holds.
fn add_huge_files(dir: &TempDir) {
    for n in 0..1000 {
        File::create(dir.path().join(format!("huge-{n}"))).unwrap().set_len(1 << 39).unwrap();
    }
}

fn shell(dir: &TempDir, script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).current_dir(dir).status().unwrap().success());
}

fn command(program: &Path, dir: &TempDir, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(dir).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn checksum(dir: &TempDir, args: &[&str]) -> Child {
    command(&EXAMPLE, dir, args).spawn().unwrap()
}

/// The exit code, standard output and standard error. Both must fit in a pipe.
fn finish(mut child: Child) -> (i32, Vec<u8>, String) {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > Duration::from_secs(60) {
            child.kill().unwrap();
        }
        thread::sleep(Duration::from_millis(10));
    }
    let output = child.wait_with_output().unwrap();
    let code = output.status.code().expect("it hung, or died of a signal");
    (code, output.stdout, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn prints_digests_sorted_by_the_bytes_of_the_path() {
    let dir = tree(["a/b", "a.b", ".hidden"]);
    fs::write(dir.path().join("B"), "a".repeat(1_000_000)).unwrap();
    fs::write(dir.path().join("empty"), "").unwrap();
    let (code, out, err) = finish(checksum(&dir, &["."]));
    let expected =
        format!("{ABC}  ./.hidden\n{MILLION}  ./B\n{ABC}  ./a.b\n{ABC}  ./a/b\n{EMPTY}  ./empty\n");
    assert_eq!((code, String::from_utf8(out).unwrap()), (0, expected));
    // No progress bar, since this is no terminal.
    assert!(err.starts_with("checksum: pool: ") && err.ends_with("completed 5\n"), "{err}");
}

#[test]
fn more_files_than_the_queue_holds_are_all_hashed() {
    let names = || (0..600).map(|n| format!("{n:03}"));
    let dir = tree(names());
    let (code, out, _) = finish(checksum(&dir, &["."]));
    let expected: String = names().map(|name| format!("{ABC}  ./{name}\n")).collect();
    assert_eq!((code, String::from_utf8(out).unwrap()), (0, expected));
}

#[test]
fn odd_names_are_written_as_gnu_sha256sum_writes_them() {
    let dir = tree([&b"1\\"[..], b"2\n", b"3\r", b"4 \t*", b"5\xff"]);
    let (_, out, _) = finish(checksum(&dir, &["."]));
    let text =
        format!("\\{ABC}  ./1\\\\\n\\{ABC}  ./2\\n\n\\{ABC}  ./3\\r\n{ABC}  ./4 \t*\n{ABC}  ./5");
    assert_eq!(out, [text.as_bytes(), b"\xff\n"].concat());
}

#[test]
fn only_regular_files_are_read() {
    let dir = tree(["file"]);
    shell(&dir, "mkfifo fifo");
    let _socket = UnixListener::bind(dir.path().join("socket")).unwrap();
    for (link, target) in [("loop", "."), ("self", "self"), ("endless", "/dev/zero")] {
        symlink(target, dir.path().join(link)).unwrap();
    }
    let (code, out, _) = finish(checksum(&dir, &["."]));
    assert_eq!((code, out), (0, format!("{ABC}  ./file\n").into()));
}

#[test]
fn what_cannot_be_read_is_reported_and_the_rest_go_on() {
    for locked in ["tree/b", "tree/c"] {
        let dir = tree(["tree/a", "tree/b", "tree/c/d", "tree/e"]);
        // Root reads anything, so it runs the example as another user, who needs a copy of it.
        shell(&dir, &format!("cp {:?} checksum; chmod -R a+rX .; chmod 0 {locked}", *EXAMPLE));
        let mut command = command(&dir.path().join("checksum"), &dir, &["tree"]);
        if dir.path().metadata().unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        let (code, out, err) = finish(command.spawn().unwrap());
        shell(&dir, &format!("chmod 700 {locked}"));

        let rest = ["tree/a", "tree/b", "tree/c/d", "tree/e"].into_iter();
        let rest = rest.filter(|name| !name.starts_with(locked));
        let expected: String = rest.map(|name| format!("{ABC}  {name}\n")).collect();
        assert_eq!((code, String::from_utf8(out).unwrap()), (1, expected));
        assert!(err.contains(&format!("{locked:?}: Permission denied")), "{err}");
    }
}

#[test]
fn ctrl_c_stops_huge_files_halfway_and_counts_what_is_left() {
    let dir = tree(["first"]);
    add_huge_files(&dir);
    let mut child = checksum(&dir, &["."]);
    // Once a line has come, the signal handler is in place.
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    shell(&dir, &format!("kill -INT {}", child.id()));
    let (code, out, err) = finish(child);
    assert_eq!((code, out), (130, vec![]));
    assert!(err.contains("pool: workers 0 "), "a task ignored the interrupt: {err}");
    assert!(err.ends_with("files left: 1000 of 1001 found\n"), "{err}");
    assert_eq!(err.lines().count(), 2, "{err}");
}

#[test]
fn a_closed_output_ends_it_quietly() {
    let dir = tree(["first"]);
    add_huge_files(&dir);
    let (closed, _peer) = UnixStream::pair().unwrap();
    closed.shutdown(Shutdown::Write).unwrap();
    let child = command(&EXAMPLE, &dir, &["."]).stdout(OwnedFd::from(closed)).spawn().unwrap();
    assert_eq!(finish(child), (141, vec![], String::new()));
}

#[test]
fn a_full_disk_is_an_error() {
    let dir = tree(["file"]);
    let full = File::options().write(true).open("/dev/full").unwrap();
    let (code, _, err) = finish(command(&EXAMPLE, &dir, &["."]).stdout(full).spawn().unwrap());
    assert_eq!(code, 2);
    assert!(err.contains("cannot write the output: No space left"), "{err}");
}

#[test]
fn bad_arguments_are_explained() {
    let dir = tree(["file"]);
    for (args, complaint) in [
        (&[][..], "give one directory"),
        (&["--help"], "give one directory"),
        (&[".", "."], "give one directory"),
        (&["absent"], r#""absent": No such file"#),
        (&["file"], r#""file": Not a directory"#),
    ] {
        let (code, out, err) = finish(checksum(&dir, args));
        assert_eq!((code, out), (2, vec![]));
        assert!(err.contains(complaint), "{err}");
    }
}
