use std::fs;
use std::io::Write;

use flate2::write::GzEncoder;
use tutte_io::{ErrorKind, Format, Layout, ReadOptions, read_graph, write_graph};

use crate::{assert_refused, parse, shown};

#[test]
fn extensions_gzip_and_vertex_files_are_followed() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, content: &[u8]| {
        fs::write(folder.path().join(name), content).unwrap();
        read_graph(&folder.path().join(name), None, &ReadOptions::default())
    };
    let mut packer = GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(b"p sp 2 1\na 1 2 5\n").unwrap();
    let packed = packer.finish().unwrap();
    assert_eq!(shown(read("g.GR.gz", &packed)), "1>2:5");
    assert_refused(read("cut.gr.gz", &packed[..packed.len() - 6]), ErrorKind::Truncated, 0, "truncated");
    assert_refused(read("plain.gr.gz", b"p sp 2 0\nc not packed\n"), ErrorKind::Io, 0, "gzip");
    assert_refused(read("g.xyz", b"1 2\n"), ErrorKind::Format, 0, "--format");
    assert_refused(
        read_graph(&folder.path().join("none.txt"), None, &ReadOptions::default()),
        ErrorKind::Io,
        0,
        "",
    );

    fs::write(folder.path().join("g.v"), "7\n5\nalone\n").unwrap();
    let graph = read("g.e", b"5 7\n").unwrap();
    assert_eq!((graph.ids.len(), graph.edges), (3, vec![[1, 0]]));
    assert_refused(read("g.e", b"5 7\n\n7 6\n"), ErrorKind::OutOfRange, 3, "`6` is not in the .v file");
}

#[test]
fn what_is_written_reads_back() {
    for (layout, format, expected) in [
        (Layout::Spaces, Format::Edges, "0>2:9 2>1:1"),
        (Layout::Tabs, Format::Edges, "0>2:9 2>1:1"),
        (Layout::Csv, Format::Edges, "0>2:9 2>1:1"),
        (Layout::MatrixMarket, Format::MatrixMarket, "1>3:9 3>2:1"),
        (Layout::Dimacs, Format::Dimacs, "1>3:9 3>2:1"),
    ] {
        let mut text = Vec::new();
        write_graph(&mut text, layout, 3, &[[0, 2, 9], [2, 1, 1]]).unwrap();
        assert_eq!(shown(parse(text, format)), expected);
    }
}
