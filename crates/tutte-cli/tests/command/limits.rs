//! Input that is too large, under a cap on memory.

use std::io::Write;

use flate2::write::GzEncoder;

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
