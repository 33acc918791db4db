//! The work for one file.

use anyhow::Result;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use tidypool::Context;

/// Hashes a file, and returns the line that `sha256sum` would print for it.
pub fn checksum(path: &Path, cx: &Context) -> Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut hasher = Sha256::new();
    let mut buffer = [0; 64 * 1024];
    loop {
        // Interruption is cooperative: this is what stops a huge file halfway.
        cx.check()?;
        match file.read(&mut buffer)? {
            0 => return line(&hasher.finalize(), path.as_os_str().as_encoded_bytes()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

fn line(digest: &[u8], name: &[u8]) -> Result<Vec<u8>> {
    let mut escaped = Vec::with_capacity(name.len());
    for &byte in name {
        match byte {
            b'\\' => escaped.extend(br"\\"),
            b'\n' => escaped.extend(br"\n"),
            b'\r' => escaped.extend(br"\r"),
            _ => escaped.push(byte),
        }
    }
    // A leading backslash says that the name has escapes.
    let mut line = if escaped == name { vec![] } else { vec![b'\\'] };
    digest.iter().try_for_each(|byte| write!(line, "{byte:02x}"))?;
    Ok([&line[..], b"  ", &escaped, b"\n"].concat())
}
