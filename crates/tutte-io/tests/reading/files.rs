use std::fs;
use std::io::{Read, Write};

use flate2::write::GzEncoder;
use tutte_io::{ErrorKind, Format, Layout, ReadOptions, read_graph, write_graph};

use crate::places::from_file;
use crate::{assert_refused, options, parse, parse_with, shown};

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
    assert_refused(
        read("plain.gr.gz", b"p sp 2 0\nc not packed\n"),
        ErrorKind::Format,
        0,
        "take that off its name",
    );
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
    assert_refused(
        read("g.e", b"5 7\n\n7 6\n"),
        ErrorKind::OutOfRange,
        3,
        "`6` is not among those that are listed",
    );
}

#[test]
fn every_packing_is_unpacked() {
    let text = b"from,to\na,b\n";
    let zipped = |names: &[&str]| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for name in names {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    let all = |mut packer: Box<dyn Read>| {
        let mut bytes = Vec::new();
        packer.read_to_end(&mut bytes).map(|_| bytes).unwrap()
    };
    let read = |name, bytes| from_file(name, bytes, |path| read_graph(path, None, &ReadOptions::default()));
    let bz2 = all(Box::new(bzip2::read::BzEncoder::new(&text[..], bzip2::Compression::fast())));
    for (name, bytes) in [
        ("g.csv.zst", zstd::encode_all(&text[..], 1).unwrap()),
        ("g.csv.bz2", bz2.clone()),
        ("g.CSV.XZ", all(Box::new(liblzma::read::XzEncoder::new(&text[..], 1)))),
        ("g.zip", zipped(&["data/edges.csv", "__MACOSX/._edges.csv"])),
    ] {
        assert!(read(name, bytes[..bytes.len() - 5].to_vec()).is_err(), "{name}");
        assert_eq!(shown(read(name, bytes)), "a>b", "{name}");
    }
    assert_refused(read("g.zip", zipped(&["a.csv", "b.csv"])), ErrorKind::Ambiguous, 0, "several files");
    assert_refused(read("g.csv.gz", bz2), ErrorKind::Format, 0, "it is a .bz2 file");
}

#[test]
fn text_is_in_the_encoding_that_is_named() {
    let read = |bytes: &[u8], label: &str| {
        parse_with(bytes, Format::Edges, &options(|o| o.encoding = label.parse().ok()))
    };
    assert_eq!(shown(read(b"Z\xfcrich \x80\n", "windows-1252")), "Zürich>€");
    assert_eq!(shown(read(b"\xef\xbb\xbfZ\xc3\xbcrich b\n", "windows-1252")), "Zürich>b");
    assert_refused(read(b"a b\nZ\xfcrich b\n", ""), ErrorKind::Malformed, 2, "--encoding");
    assert_refused(read(b"a\0 \0b\0", ""), ErrorKind::Malformed, 1, "--encoding utf-16le");
    assert_refused(read(b"a b\n\x81 c\n", "shift_jis"), ErrorKind::Malformed, 2, "not Shift_JIS text");
}

#[test]
fn a_file_of_vertices_is_a_table_too() {
    let read = |vertices: &str| {
        from_file("g.e", "1 2\n", |path| {
            fs::write(path.with_extension("v"), vertices).unwrap();
            read_graph(path, None, &Default::default()).map(|graph| graph.ids.len())
        })
    };
    for vertices in ["Vertices\n\nid\n1\n2\n", "\"1\"\r\n\"2\"", "1,a\n2,b\n", "1 a b\n2 c\n"] {
        assert_eq!(read(vertices), Ok(2), "{vertices}");
    }
    assert_refused(read("1\n2\n1\n"), ErrorKind::Malformed, 3, "listed twice");
    assert_refused(read("1\n2\nNew York\n"), ErrorKind::Malformed, 3, "quote an id");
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
