//! Printing answers, as tables and as JSON.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};
use unicode_width::UnicodeWidthStr;

use crate::terminal::steers_a_terminal;

/// Where the time of a call went.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Seconds {
    /// Reading and parsing the input.
    pub read: f64,
    /// Opening the device, copying the input to it and building the graph.
    pub upload: f64,
    /// Compiling, preparing and solving, and copying the answer back.
    pub solve: f64,
}

/// Runs `task` and adds its time to `seconds`.
pub fn timed<T>(seconds: &mut f64, task: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let value = task();
    *seconds += started.elapsed().as_secs_f64();
    value
}

static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// Leaves standard output to `--output -`. What would be printed then goes to standard error, unless the command is quiet.
pub fn give_up_standard_output() {
    IS_TAKEN.store(true, Ordering::Relaxed);
}

pub fn keep_standard_output() {
    IS_TAKEN.store(false, Ordering::Relaxed);
}

pub fn be_quiet() {
    IS_QUIET.store(true, Ordering::Relaxed);
}

/// Whether an output file is standard output.
pub fn is_taken() -> bool {
    IS_TAKEN.load(Ordering::Relaxed)
}

/// Whether that is so, and it is a terminal.
pub fn is_file_shown() -> bool {
    is_taken() && io::stdout().is_terminal()
}

pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut output = BufWriter::<Box<dyn Write>>::new(
        match [&IS_TAKEN, &IS_QUIET].map(|flag| flag.load(Ordering::Relaxed)) {
            [false, _] => Box::new(io::stdout().lock()),
            [true, false] => Box::new(io::stderr()),
            [true, true] => Box::new(io::sink()),
        },
    );
    write(&mut output).and_then(|()| output.flush()).context("standard output was not written")
}

/// Whether whoever read the output has seen enough, as with `| head`.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Escapes all that could steer a terminal. JSON itself asks that only below U+0020.
struct Harmless;

impl serde_json::ser::Formatter for Harmless {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, output: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, character)) =
            text.char_indices().find(|&(_, character)| steers_a_terminal(character))
        {
            write!(output, "{}\\u{:04x}", &text[..at], u32::from(character))?;
            text = &text[at + character.len_utf8()..];
        }
        output.write_all(text.as_bytes())
    }
}

pub fn write_json(output: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(output, Harmless))?)
}

pub fn print_json(answer: &impl Serialize) -> Result<()> {
    print(|output| {
        write_json(output, answer)?;
        writeln!(output)
    })
}

/// Prints an object with `opening` in place of its first brace, for fields that serde cannot write.
pub fn print_json_after(opening: &str, answer: &impl Serialize) -> Result<()> {
    let mut text = Vec::new();
    write_json(&mut text, answer)?;
    print(|output| [opening.as_bytes(), &text[1..], b"\n"].iter().try_for_each(|part| output.write_all(part)))
}

/// Serialises the rows that a function makes as they come, so that a large answer is never held as text.
pub struct Streamed<Rows>(pub Rows);

impl<Rows: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<Rows> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((self.0)())
    }
}

/// Prints rows in columns, each aligned as the first letter of its place in `align` says: `l` or `r`.
pub fn table(output: &mut dyn Write, align: &str, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..align.len()).map(width).collect();
    for row in rows {
        let padded = row.iter().zip(&widths).zip(align.chars()).map(|((cell, &width), side)| {
            let padding = " ".repeat(width - cell.width());
            if side == 'r' { padding + cell } else { format!("{cell}{padding}") }
        });
        writeln!(output, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}
