//! Input without end is refused.

use std::io::{Read, Write, repeat};

use flate2::write::GzEncoder;
use tutte_io::ErrorKind::{Limit, Malformed};
use tutte_io::*;

use crate::assert_refused;
use crate::places::from_file;

/// The readers that go through a file in a way of their own.
const READERS: [fn(&mut dyn Read) -> Result<()>; 4] = [
    |input| parse_graph(input, "input", Format::Edges, &Default::default()).map(drop),
    |input| parse_costs(input, "input", CostFormat::Table, &Default::default()).map(drop),
    |input| parse_table(input, "input", TableFormat::Csv, &Default::default()).map(drop),
    |input| parse_items(input, "input", ItemFormat::Pisinger, &Default::default()).map(drop),
];

/// A piece of text, again and again.
struct Endless(Vec<u8>, usize);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = (&self.0[self.1..]).read(buffer)?;
        self.1 = (self.1 + count) % self.0.len();
        Ok(count)
    }
}

#[test]
fn a_line_without_end_is_refused() {
    for read in READERS {
        assert_refused(read(&mut b"1 2\n".chain(repeat(b'7'))), Limit, 2, "256 MiB");
    }
}

#[test]
fn blank_lines_without_end_are_refused() {
    for read in READERS {
        let error = read(&mut b"1 2\n".chain(Endless(format!("{:4000}\n", "").into(), 0))).unwrap_err();
        assert!(error.kind == Limit && error.cause.contains("blank lines"), "{error}");
    }
}

#[test]
fn a_row_of_too_many_cells_and_a_quote_without_end_are_refused() {
    for read in &READERS[..3] {
        let wide = format!("1,2\n3,4\n5,6\n7{}\n", ",".repeat(MAX_ROW_CELLS));
        assert_refused(read(&mut wide.as_bytes()), Limit, 4, "00000 cells");
        assert_refused(
            read(&mut b"1,2\n3,4\n5,\"".chain(Endless(format!("{:4000}\n", 6).into(), 0))),
            Malformed,
            3,
            "never closed",
        );
    }
}

#[test]
fn one_long_line_is_told_by_its_cause() {
    for mark in [",", " ", "\t"] {
        let line = format!("1{mark}").repeat(MAX_ROW_CELLS + 1);
        for read in &READERS[..if mark == " " { 2 } else { 3 }] {
            assert_refused(read(&mut line.as_bytes()), Limit, 1, "00000 cells");
        }
    }
}

#[test]
fn an_archive_that_unpacks_without_end_is_refused() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("xl/sharedStrings.csv", zip::write::SimpleFileOptions::default()).unwrap();
    (0..140).for_each(|_| zip.write_all(&vec![b' '; 1 << 20]).unwrap());
    let packed = zip.finish().unwrap().into_inner();
    for name in ["t.zip", "t.xlsx"] {
        let refusal = from_file(name, &packed, |path| read_table(path, None, &Default::default()));
        assert_refused(refusal, Limit, 0, "200 times its size");
    }
}

#[test]
fn xml_without_end_is_refused() {
    let read = |input: &mut dyn Read| parse_graph(input, "input", Format::GraphMl, &Default::default());
    assert_refused(read(&mut b"<graphml>".chain(Endless(b"<a>".into(), 0))), Limit, 0, "nested");
    assert_refused(read(&mut b"<graphml><!-- ".chain(repeat(b'7'))), Limit, 0, "256 MiB");
    let laughs = br#"<!DOCTYPE g [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><graphml>&b;</graphml>"#;
    assert_refused(read(&mut &laughs[..]), ErrorKind::Format, 0, "entities");
}

#[test]
fn a_gzip_that_unpacks_without_end_is_refused() {
    let mut packer = GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(&[b'7'; 1 << 20]).unwrap();
    let packed = packer.finish().unwrap().repeat(10_000);
    for name in ["t.csv.gz", "t.parquet.gz"] {
        let refusal = from_file(name, &packed, |path| read_table(path, None, &Default::default()));
        assert_refused(refusal, Limit, 0, "200 times its size");
    }
}
