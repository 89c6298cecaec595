//! A single-writer journal of one-line notes, and helpers for showing it.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

const PREVIEW_CHARS: usize = 40;

/// Adds a note after the existing ones, creating the journal if need be.
pub fn add(path: &Path, note: &str) -> io::Result<()> {
    if note.contains(['\n', '\r']) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "a note must be a single line",
        ));
    }
    let mut file = OpenOptions::new().create(true).write(true).open(path)?;
    file.write_all(format!("{note}\n").as_bytes())?;
    file.sync_all()
}

/// Returns all notes, oldest first. A journal that does not exist is empty.
pub fn read(path: &Path) -> io::Result<Vec<String>> {
    match File::open(path) {
        Ok(file) => BufReader::new(file).lines().collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// Returns the last `count` notes, or all of them if there are fewer.
pub fn latest(notes: &[String], count: usize) -> &[String] {
    &notes[notes.len() - count..]
}

/// Shortens a note in any language to its first `PREVIEW_CHARS` characters.
pub fn preview(note: &str) -> String {
    if note.chars().count() <= PREVIEW_CHARS {
        return note.to_owned();
    }
    format!("{}...", &note[..PREVIEW_CHARS])
}

/// Returns the notes that contain `word` exactly as written.
pub fn search<'a>(notes: &'a [String], word: &str) -> Vec<&'a str> {
    notes
        .iter()
        .map(String::as_str)
        .filter(|note| note.contains(word))
        .collect()
}
