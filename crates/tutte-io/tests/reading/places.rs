//! Maps, and the files that name places in a graph or on a map.

use std::path::Path;

use tutte_io::{ErrorKind, Format, Places, Result, parse_map, read_coordinates, read_pairs, read_vertices};

use crate::{assert_refused, parse, shown};

const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n";

pub fn from_file<T>(name: &str, text: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    read(&folder.path().join(name))
}

#[test]
fn maps_are_read_as_saved_and_written_back() {
    let map = parse_map(MAP.as_bytes(), "m").unwrap();
    assert_eq!((map.width(), map.open()), (3, &[true, false, true, true, true, true][..]));
    for saved in [
        "\u{feff}Type Octile\r\nWidth 3\r\nHeight 2\r\nMap\r\nGTS \r\n\r\n...",
        "height 2\rwidth 3\rmap\r.W.\r...\r\r",
    ] {
        assert_eq!(parse_map(saved.as_bytes(), "m").unwrap(), map);
    }
    let mut written = Vec::new();
    map.write(&mut written).unwrap();
    assert_eq!(written, MAP.as_bytes());

    let square = shown(parse("height 2\nwidth 2\nmap\n..\n..", Format::Map));
    assert!(square.starts_with("0,0>1,0:1 0,0>0,1:1 0,0>1,1:1.414") && square.matches('>').count() == 12);
    assert!(shown(parse(MAP, Format::Map)).starts_with("0,0>0,1:1 2,0>2,1:1 0,1>1,1:1 1,1>2,1:1 0,1>0,0"));
}

#[test]
fn bad_maps_are_refused_at_their_line() {
    for (from, to, kind, line, words) in [
        ("octile", "hex", ErrorKind::Format, 1, "octile"),
        ("height 2\n", "", ErrorKind::Malformed, 3, "`map` is out of place"),
        ("width 3", "width 400000000", ErrorKind::Limit, 4, "400000000 × 2"),
        (".@.", ".x.", ErrorKind::Malformed, 5, "no known cell at `x.`"),
        (".@.", ".@", ErrorKind::Malformed, 5, "2 cells, but the width is 3"),
        ("...\n", "", ErrorKind::Truncated, 5, "the 2 rows"),
        ("...\n", "...\n...\n", ErrorKind::Malformed, 7, "more rows"),
    ] {
        assert_refused(parse(MAP.replace(from, to), Format::Map), kind, line, words);
    }
}

#[test]
fn pairs_and_lists_of_a_graph() {
    let ids = parse("New York,Bern\nBern,7\n", Format::Edges).unwrap().ids;
    let pairs = |text| {
        from_file("p.txt", text, |path| {
            read_pairs(path, Places::Graph(&ids), &Default::default()).map(|noted| noted.data)
        })
    };
    for text in [
        "Bern 7\n\"New York\" Bern",
        "# asked\nBern\t7\r\nNew York\tBern\r\n\r\n",
        "Trips from home to work\nn;Goal;Start\n1;7;Bern\n2;Bern;New York",
    ] {
        assert_eq!(pairs(text).unwrap(), [[1, 2], [0, 1]], "{text}");
    }
    assert_refused(pairs("Bern,7\nBern,07"), ErrorKind::OutOfRange, 2, "no vertex `07`");
    assert_refused(pairs("Oslo Rome\nBern Bern"), ErrorKind::OutOfRange, 1, "no vertex `Oslo`");
    assert_refused(pairs("7 Bern 7"), ErrorKind::Ambiguous, 0, "must be `from to`");
    assert_refused(pairs("from,to\n"), ErrorKind::Truncated, 0, "no pairs");

    let named = tutte_io::parse_inline("start-a", "ids").unwrap().ids;
    let slip = from_file("p.txt", "start,end\nstart,a", |path| {
        read_pairs(path, Places::Graph(&named), &Default::default()).map(|noted| noted.data)
    });
    assert_eq!(slip, Ok(vec![[0, 1]]));

    let listed = |text| {
        from_file("v.txt", text, |path| {
            read_vertices(path, Places::Graph(&ids), &Default::default()).map(|noted| noted.data)
        })
    };
    assert_eq!(listed("ID\n7\n New York \n7").unwrap(), [2, 0, 2]);
    assert_eq!(listed("Depots\n\nsize,id,\n3,Bern,\n").unwrap(), [1]);
    assert_refused(listed("7\nid"), ErrorKind::Ambiguous, 1, "above the header `id`");
}

#[test]
fn pairs_and_scenarios_of_a_map() {
    let map = parse_map(MAP.as_bytes(), "m").unwrap();
    let pairs = |name, text| {
        from_file(name, text, |path| {
            read_pairs(path, Places::Map(&map), &Default::default()).map(|noted| noted.data)
        })
    };
    let scenario = "version 1\n0\tmy maps/m.map\t3\t2\t2\t0\t0\t1\t3\n\n";
    for text in [
        "2,0 0,1",
        "2 0 0 1",
        "x1,y1,x2,y2\n2,0,0,1",
        "y2,x2,y1,x1\n1,0,0,2.0",
        "from,to\n\"2,0\",\"(0, 1)\"",
        "2, 0; 0, 1",
        scenario,
    ] {
        assert_eq!(pairs("p.txt", text).unwrap(), [[2, 3]], "{text}");
    }
    assert_refused(pairs("p.txt", "0,0 2,0\n1,0 0,0"), ErrorKind::OutOfRange, 2, "`1,0` is blocked");
    assert_refused(pairs("p.txt", "0,0 0,9"), ErrorKind::OutOfRange, 1, "`0,9` is off the map");

    assert_refused(
        pairs("p.scen", "version 1\n0 m 9 9 2 0 0 1 3"),
        ErrorKind::Malformed,
        2,
        "a map of 9 × 9",
    );

    assert_refused(pairs("p.scen", "version 1\n2 0 0 1"), ErrorKind::Malformed, 2, "9 fields");
}

#[test]
fn coordinates_in_dimacs_and_in_tables() {
    let ids = parse("p sp 2 0", Format::Dimacs).unwrap().ids;
    let read = |name, text| {
        from_file(name, text, |path| {
            read_coordinates(path, &ids, &Default::default()).map(|noted| noted.data)
        })
    };
    for (name, text, lon_lat) in [
        ("g.co", "c roads\np aux sp co 2\nv 2 3 4\nv 1 -1.5 2", false),
        ("g.txt", "1 -1.5 2\n9 0 0\n2 3 4", false),
        ("g.csv", "sep=;\nLat;Lon;Node\n2;-1,5;1\n4;3;2", true),
    ] {
        let found = read(name, text).unwrap();
        assert_eq!((found.points, found.lon_lat), (vec![[-1.5, 2.0], [3.0, 4.0]], lon_lat));
    }
    assert_refused(read("g.co", "p aux sp co 3"), ErrorKind::Malformed, 1, "for 3 vertices");
    assert_refused(read("g.co", "v 1 0 0"), ErrorKind::Truncated, 0, "vertex `2` has no coordinates");
    assert_refused(read("g.co", "v 1 0 0\nv 1 0 1"), ErrorKind::Malformed, 2, "two positions");
    assert_refused(read("g.co", "v 3 0 0"), ErrorKind::OutOfRange, 1, "no vertex `3`");
    assert_refused(read("g.txt", "1 0 0\n2 0 NaN"), ErrorKind::Weight, 2, "`NaN` is NaN");
}
