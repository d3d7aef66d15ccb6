//! Files that a team reads between its members give what one reader gets.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tutte::team::in_threads;
use tutte_io::CellType::{self, Real, Text, Whole};
use tutte_io::{
    ErrorKind, GraphData, JoinedColumns, JoinedWriter, KeyWords, ParquetWriter, ReadOptions, Storage,
    TableOptions, key_words, key_words_in, read_graph, read_graph_part, read_table, read_table_part,
    store_graph,
};

use crate::{fixture, options};

/// Enough that a text of them is longer than the head that every member reads.
const ROWS: usize = 60_000;
const PADDING: &str = "some more words that make the line a good deal longer than it would be";

fn noise(index: usize, limit: usize) -> usize {
    ((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) as usize % limit
}

struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn bytes(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A table of text whose last column is only there for its length.
    fn text(&self, name: &str, header: &str, row: impl Fn(usize) -> String) -> PathBuf {
        let mark = if header.contains(';') { ';' } else { ',' };
        let rows = (0..ROWS).map(|at| format!("{}{mark}{PADDING}\n", row(at)));
        self.bytes(name, format!("{header}{mark}note\n{}", String::from_iter(rows)))
    }

    fn parquet(
        &self,
        name: &str,
        columns: &[(&str, CellType)],
        rows: impl Iterator<Item = String>,
    ) -> PathBuf {
        let path = self.bytes(name, "");
        let mut writer = ParquetWriter::new(File::create(&path).unwrap(), columns).unwrap();
        for row in rows {
            writer
                .write(&Vec::from_iter(row.split(',').map(|cell| Some(cell).filter(|cell| !cell.is_empty()))))
                .unwrap();
        }
        writer.finish().unwrap();
        path
    }
}

fn edge(at: usize) -> String {
    format!("{},{}", noise(at, 9000), noise(at + ROWS, 9000))
}

/// The edges with their weights, in no order.
fn sorted(graphs: &[GraphData]) -> Vec<([u32; 2], u64)> {
    let of_graph = |graph: &GraphData| {
        let weights =
            graph.weights.clone().map_or(vec![0.0; graph.edges.len()], |weights| weights.into_reals());
        graph.edges.clone().into_iter().zip(weights.into_iter().map(f64::to_bits))
    };
    let mut all = Vec::from_iter(graphs.iter().flat_map(of_graph));
    all.sort_unstable();
    all
}

/// Asserts that three members get the whole graph between them, or its refusal, and returns their numbers of edges.
#[track_caller]
fn assert_read_alike(path: &Path, options: &ReadOptions) -> Vec<usize> {
    let parts = in_threads(3, |team| read_graph_part(team, path, None, options));
    let whole = match read_graph(path, None, options) {
        Ok(whole) => whole,
        Err(error) => {
            let errors = Vec::from_iter(parts.into_iter().map(Result::unwrap_err));
            let own = errors.iter().find(|error| error.kind != ErrorKind::Member).unwrap();
            assert!((own.kind, own.line) == (error.kind, error.line), "{own} for {error}");
            return Vec::new();
        }
    };
    let parts = Vec::from_iter(parts.into_iter().map(Result::unwrap));
    let about = |graph: &GraphData| {
        let names = Vec::from_iter((0..graph.ids.len()).map(|vertex| graph.ids.name(vertex)));
        (names, graph.directed, graph.weights.as_ref().map(std::mem::discriminant))
    };
    assert!(parts.iter().all(|part| about(part) == about(&whole)), "{path:?}");
    assert!(sorted(&parts) == sorted(&[whole]), "{path:?}");
    parts.iter().map(|part| part.edges.len()).collect()
}

#[test]
fn edge_lists_are_cut_and_keep_their_ids_and_weights() {
    let (files, plain) = (Files::new(), ReadOptions::default());
    let last = |at: usize, odd: &str, usual: String| if at == ROWS - 50 { odd.to_owned() } else { usual };
    let paths = [
        files.text("whole.csv", "from,to", edge),
        files.text("names.csv", "from,to", |at| format!("u{},Zürich {}", noise(at, 9000), noise(at + 1, 50))),
        // Only the last part shows that ids are text, that they are spelled in two ways, or that weights are not whole.
        files.text("late-text.csv", "from,to", |at| last(at, "x,1.5", edge(at))),
        files.text("late-spelling.csv", "from,to", |at| last(at, "7.0,-1e2", edge(at))),
        files.text("late-real.csv", "from,to,weight", |at| {
            format!("{},{}", edge(at), last(at, "0.5", "3".to_owned()))
        }),
        files.text("late-comma.csv", "from;to;weight", |at| {
            format!("{};{}", edge(at).replace(',', ";"), last(at, "0,5", "1.200".to_owned()))
        }),
        files.text("gephi.csv", "from,to,type", |at| {
            format!("{},{}", edge(at), if at < ROWS / 2 { "Directed" } else { "Undirected" })
        }),
        files.text("oneway.csv", "from,to,oneway", |at| {
            format!("{},{},no", at % (ROWS / 2) + at / (ROWS / 2), at % (ROWS / 2) + 1 - at / (ROWS / 2))
        }),
        files
            .text("quoted.csv", "from,to,remark", |at| format!("{},\"{}\"", edge(at), "1,2,a,b\n".repeat(4))),
        files.parquet(
            "one.parquet",
            &[("from", Whole), ("to", Text), ("weight", Real)],
            (0..ROWS).map(|at| format!("{},{at}.5", edge(at))),
        ),
    ];
    for path in &paths {
        assert!(assert_read_alike(path, &plain).iter().all(|&edges| edges > ROWS / 6), "{path:?}");
    }
    let text = fs::read_to_string(&paths[1]).unwrap();
    let wide = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [text.replace('\n', "\r\n").into(), text.replace('\n', "\r").into(), wide] {
        assert_eq!(
            assert_read_alike(&files.bytes("saved.csv", saved), &options(|read| read.undirected = true))
                .len(),
            3
        );
    }
    assert_eq!(assert_read_alike(&files.bytes("small.txt", "a b\nb c\n"), &plain), [2, 0, 0]);

    let stored = files.bytes("stored.parquet", "");
    store_graph(
        File::create(&stored).unwrap(),
        Storage::Parquet,
        &read_graph(&paths[4], None, &plain).unwrap(),
    )
    .unwrap();
    assert!(assert_read_alike(&stored, &plain).iter().all(|&edges| edges > 0));
}

#[test]
fn a_fault_in_one_part_is_placed_in_the_whole_file() {
    let files = Files::new();
    for (row, odd) in [
        (ROWS - 9, "1,2,-3"),
        (ROWS / 2, "1,,3"),
        (ROWS - 9, "1,2,3,4,5"),
        (ROWS - 9, "007,2,3"),
        (ROWS - 1, "Total,,59999"),
        (ROWS / 2, "1,2,\"3"),
    ] {
        let path = files
            .text("odd.csv", "from,to,weight", |at| if at == row { odd.to_owned() } else { edge(at) + ",1" });
        assert_eq!(assert_read_alike(&path, &ReadOptions::default()), [0; 0], "{odd}");
    }
    let price = |at: usize| {
        [(ROWS * 11 / 20, "$5"), (ROWS - 1, "€5")].iter().find(|odd| odd.0 == at).map_or("5", |odd| odd.1)
    };
    let path = files.text("prices.csv", "from,to,weight", |at| format!("{},{}", edge(at), price(at)));
    assert_eq!(assert_read_alike(&path, &ReadOptions::default()), [0; 0]);
    let rows = (0..ROWS).map(|at| format!("{},{}", edge(at), if at == ROWS - 9 { -1 } else { 1 }));
    let path = files.parquet("odd.parquet", &[("from", Whole), ("to", Whole), ("weight", Whole)], rows);
    assert_eq!(assert_read_alike(&path, &ReadOptions::default()), [0; 0]);
    let unlike = in_threads(2, |team| {
        let path = files.bytes(&format!("{}.txt", team.rank()), "a b\n".repeat(1 + team.rank()));
        read_graph_part(team, &path, None, &ReadOptions::default()).unwrap_err().cause
    });
    assert!(unlike.iter().all(|cause| cause.contains("not the file that rank 0 reads")), "{unlike:?}");
}

#[test]
fn a_folder_of_parquet_files_is_one_table() {
    let (files, columns, plain) = (Files::new(), [("from", Whole), ("to", Whole)], ReadOptions::default());
    for (name, rows) in [("part-2", 0..100), ("part-9", 100..100), ("part-10", 100..ROWS)] {
        files.parquet(&format!("graph/{name}.parquet"), &columns, rows.map(edge));
    }
    let folder = files.bytes("graph/_SUCCESS", "").with_file_name("");
    let one = files.parquet("one.parquet", &columns, (0..ROWS).map(edge));
    assert_eq!(
        read_graph(&folder, None, &plain).unwrap().edges,
        read_graph(&one, None, &plain).unwrap().edges
    );
    assert!(assert_read_alike(&folder, &plain).iter().all(|&edges| edges > ROWS / 4));

    let refusal = || read_graph(&folder, None, &plain).unwrap_err().cause;
    files.parquet("graph/part-11.parquet", &[("from", Whole), ("to", Text)], (0..9).map(edge));
    assert!(refusal().starts_with("in `part-11.parquet`, `to` is text, but Int64"), "{}", refusal());
    files.bytes("graph/year=2026/part-0.parquet", "");
    assert!(refusal().contains("it has `year=2026`"));
}

/// As pandas writes slices of a frame: each notes its own range of the index, and a column with no value has no type.
#[test]
fn the_files_of_a_folder_keep_their_own_index_and_missing_values() {
    let table = read_table(&fixture("slices.parquet"), None, &TableOptions::default()).unwrap();
    let mut text = Vec::new();
    let mut writer =
        JoinedWriter::csv(&mut text, JoinedColumns::new(&table, None, &[]).unwrap(), "").unwrap();
    writer.write(&[0, 1, 2, 3], &[]).and_then(|()| writer.finish()).unwrap();
    assert_eq!(String::from_utf8(text).unwrap(), "name,id\n,10\n,12\nc,14\nd,16\n");
}

/// For each left row, the first right row with its key.
fn partners(parts: &[[KeyWords; 2]]) -> Vec<Option<usize>> {
    let keys = |side: usize| {
        parts.iter().map(move |part| &part[side]).flat_map(|words| {
            let is_valid = |&row: &usize| words.valid.as_ref().is_none_or(|valid| valid[row] != 0);
            let key = move |row| {
                Some(row).filter(is_valid).map(|row| Vec::from_iter(words.columns.iter().map(|all| all[row])))
            };
            (0..words.columns[0].len()).map(key)
        })
    };
    let mut firsts = HashMap::new();
    keys(1).enumerate().for_each(|(row, key)| _ = key.map(|key| *firsts.entry(key).or_insert(row)));
    keys(0).map(|key| firsts.get(&key?).copied()).collect()
}

#[test]
fn keys_are_equal_across_members_where_they_are_for_one_reader() {
    let (files, options) = (Files::new(), TableOptions::default());
    let number = |at: usize| noise(at, 2 * ROWS);
    let text = |name: &str, key: &dyn Fn(usize) -> String| files.text(name, "key", key);
    let typed = |name: &str, cells, key: &dyn Fn(usize) -> String| {
        files.parquet(name, &[("key", cells)], (0..ROWS).map(key))
    };
    let late = |odd: &'static str| {
        move |at: usize| if at == ROWS - 9 { odd.to_owned() } else { number(at).to_string() }
    };
    let (wholes, names) =
        (text("wholes.csv", &|at| at.to_string()), text("names.csv", &|at| format!("Customer {at}")));
    let stamp = |at: usize, mark: char| {
        format!("2026-01-01{mark}{:02}:{:02}:{:02}", at / 3600, at / 60 % 60, at % 60)
    };
    let stamps = text("iso.csv", &|at| stamp(at, 'T'));
    let semicolons = |name: &str, odd| files.text(name, "key;other", |at| late(odd)(at) + ";x");
    let cases = [
        (text("gaps.csv", &late("")), &wholes, true),
        (text("wide.csv", &late("4294967303")), &wholes, true),
        (text("spelled.csv", &late("7.0")), &wholes, true),
        (text("mixed.csv", &late("seven")), &wholes, true),
        (text("padded.csv", &late("007")), &wholes, false),
        (text("some.csv", &|at| format!("Customer {}", number(at))), &names, true),
        (text("upper.csv", &|at| format!("CUSTOMER {at}")), &names, false),
        (typed("reals.parquet", Real, &|at| (number(at) as f64 / 2.0).to_string()), &wholes, true),
        (typed("texts.parquet", Text, &|at| format!("Customer {}", number(at))), &names, true),
        (text("decimals.csv", &late("7.5")), &typed("wholes.parquet", Whole, &|at| at.to_string()), true),
        (text("words.csv", &late("seven")), &files.0.path().join("wholes.parquet"), false),
        (text("stamps.csv", &|at| stamp(at, ' ')), &stamps, true),
        (
            text("unknown.csv", &|at| if at == ROWS - 9 { "unknown".to_owned() } else { stamp(at, ' ') }),
            &stamps,
            false,
        ),
        (semicolons("grouped.csv", "1.200"), &wholes, false),
        (files.0.path().join("grouped.csv"), &files.0.path().join("wholes.parquet"), false),
        (semicolons("comma.csv", "7,5"), &text("point.csv", &late("7.5")), false),
        (files.0.path().join("comma.csv"), &wholes, true),
        (files.0.path().join("comma.csv"), &files.0.path().join("reals.parquet"), true),
        (semicolons("thousands.csv", "1,200"), &files.0.path().join("wholes.parquet"), false),
        (files.0.path().join("thousands.csv"), &wholes, false),
        (files.0.path().join("thousands.csv"), &semicolons("short.csv", "1,2"), false),
        (
            text("versions.csv", &|at| if at == 9 { "2.7".into() } else { late("3.10")(at) }),
            &text("version.csv", &late("3.1")),
            false,
        ),
        (text("price.csv", &late("3.10")), &files.0.path().join("version.csv"), true),
        (semicolons("money.csv", "$7.00"), &wholes, false),
        (text("dated.csv", &late("6/1/2021")), &text("padded-date.csv", &late("06/01/2021")), false),
        (
            text("american.csv", &late("1/13/2021")),
            &text("british.csv", &|at| if at == 9 { "13/1/2021".into() } else { at.to_string() }),
            false,
        ),
        (text("loose.csv", &|at| stamp(at, ' ').replace("-01-01", "/1/1")), &stamps, true),
        (files.bytes("small.csv", "key\n3\n59999\n"), &wholes, true),
    ];
    for (left, right, is_sound) in cases {
        let whole = [&left, right].map(|path| read_table(path, None, &options).unwrap());
        let parts = in_threads(3, |team| {
            let tables = [&left, right].map(|path| read_table_part(team, path, None, &options).unwrap());
            assert!(tables[1].rows() < ROWS / 2);
            key_words_in(team, tables.each_ref(), &[[0, 0]], false)
        });
        let expected = key_words(whole.each_ref(), &[[0, 0]], false).map(|words| partners(&[words])).ok();
        assert_eq!(
            (expected.is_some(), parts.iter().filter(|part| part.is_ok()).count()),
            (is_sound, 3 * usize::from(is_sound)),
            "{left:?}"
        );
        assert!(
            parts.into_iter().collect::<Result<Vec<_>, _>>().map(|parts| partners(&parts)).ok() == expected,
            "{left:?}"
        );
    }
}
