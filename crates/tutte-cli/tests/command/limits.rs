//! Input that is too large, under a cap on memory.

use std::io::{Cursor, Write};

use flate2::write::GzEncoder;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Folder;

fn assert_refused_under_a_gigabyte(folder: &Folder, call: &str, words: &[&str]) {
    let output = folder.limited("-v 1048576", call);
    let said = String::from_utf8_lossy(&output.stderr);
    let is_clear = said.lines().count() == 1 && words.iter().any(|words| said.contains(words));
    assert!(output.status.code() == Some(1) && is_clear, "{call}: {output:?}");
}

#[test]
fn a_gzip_of_rows_without_end_is_refused() {
    let (folder, mut packer) = (Folder::with(&[]), GzEncoder::new(Vec::new(), Default::default()));
    packer.write_all("1,2\n".repeat(1 << 18).as_bytes()).unwrap();
    std::fs::write(folder.0.path().join("t.csv.gz"), packer.finish().unwrap().repeat(20_000)).unwrap();
    for call in
        ["pagerank", "assign", "multi-assign", "knapsack --capacity 1", "join --no-header --on 1 t.csv.gz"]
    {
        let causes = ["t.csv.gz: it unpacks to over", "memory ran out while reading t.csv.gz"];
        assert_refused_under_a_gigabyte(&folder, &format!("{call} t.csv.gz"), &causes);
    }
}

#[test]
fn sizes_that_a_header_only_claims_are_refused() {
    let folder = Folder::with(&[
        ("past.gr", "p sp 3000000000 1\n"),
        ("within.gr", "p sp 2000000000 1\na 1 2 3\n"),
        ("costs.txt", "60000\n1 2\n"),
    ]);
    assert_refused_under_a_gigabyte(&folder, "pagerank past.gr", &["past the limit"]);
    assert_refused_under_a_gigabyte(&folder, "pagerank within.gr", &["memory"]);
    assert_refused_under_a_gigabyte(&folder, "distances within.gr --from 1", &["memory"]);
    assert_refused_under_a_gigabyte(&folder, "assign costs.txt --format orlib", &["truncated"]);
    assert_refused_under_a_gigabyte(&folder, "pagerank /dev/zero --format edges", &["256 MiB"]);
}

/// A zip whose last member is `start` and then 300 MiB of `row`.
fn bomb(small: &[(&str, &str)], name: &str, start: &str, row: &str) -> Vec<u8> {
    let (mut archive, options) = (ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    for (name, content) in small.iter().chain([&(name, start)]) {
        archive.start_file(name, options).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    let rows = row.repeat((1 << 20) / row.len());
    (0..300).for_each(|_| archive.write_all(rows.as_bytes()).unwrap());
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_zip_or_a_workbook_that_unpacks_without_end_is_refused() {
    let folder = Folder::with(&[]);
    let workbook = bomb(&[("xl/workbook.xml", "<workbook/>")], "xl/sharedStrings.xml", "<sst>", "<si/>");
    for (name, bytes) in [("t.csv.zip", bomb(&[], "t.csv", "", "1,2\n")), ("t.xlsx", workbook)] {
        std::fs::write(folder.0.path().join(name), bytes).unwrap();
        assert_refused_under_a_gigabyte(&folder, &format!("pagerank {name}"), &["unpacks to over"]);
    }
}

#[test]
fn deep_xml_entities_and_long_lines_are_refused() {
    let entities =
        (1..12).map(|level| format!("<!ENTITY e{level} '{}'>", format!("&e{};", level - 1).repeat(10)));
    let laughs = format!(
        "<!DOCTYPE graphml [<!ENTITY e0 'ha'>{}]><graphml><graph edgedefault='directed'><node id='&e11;'/></graph></graphml>",
        entities.collect::<String>()
    );
    let folder = Folder::with(&[
        ("deep.graphml", &format!("<graphml>{}", "<a>".repeat(1_000_000))),
        ("laughs.graphml", &laughs),
        ("line.txt", &"1 ".repeat(25_000_000)),
    ]);
    assert_refused_under_a_gigabyte(&folder, "pagerank deep.graphml", &["deep"]);
    assert_refused_under_a_gigabyte(&folder, "pagerank laughs.graphml", &["entit"]);
    assert_refused_under_a_gigabyte(&folder, "pagerank line.txt", &["100000"]);
}
