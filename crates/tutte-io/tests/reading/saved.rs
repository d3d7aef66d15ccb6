//! Every reader of tables, on a file that is saved in any mixture of the usual ways.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use tutte_io::*;

use crate::places::from_file;
use crate::properties::seeded;

const NAMES: [&str; 4] = ["Zürich", "東京", "São Paulo", "Δelta"];

#[derive(Clone, Debug)]
struct Saving {
    delimiter: &'static str,
    line_end: &'static str,
    has_title: bool,
    has_blank_rows: bool,
    has_final_newline: bool,
    is_padded: bool,
    is_quoted: bool,
    shouts: bool,
    encoding: u8,
}

const CLEAN: Saving = Saving {
    delimiter: ",",
    line_end: "\n",
    has_title: false,
    has_blank_rows: false,
    has_final_newline: true,
    is_padded: false,
    is_quoted: false,
    shouts: false,
    encoding: 0,
};

fn savings() -> impl Strategy<Value = Saving> {
    let marks = (select(&[",", ";", "\t"][..]), select(&["\n", "\r\n", "\r"][..]));
    (marks, any::<[bool; 6]>(), 0..3u8).prop_map(|((delimiter, line_end), ways, encoding)| {
        let [has_title, has_blank_rows, has_final_newline, is_padded, is_quoted, shouts] = ways;
        Saving {
            delimiter,
            line_end,
            has_title,
            has_blank_rows,
            has_final_newline,
            is_padded,
            is_quoted,
            shouts,
            encoding,
        }
    })
}

impl Saving {
    /// A row for each name. In `kinds`, `a` is that name, `b` the next, and `n` a number.
    fn file(&self, header: &str, kinds: &str, numbers: &[u32]) -> Vec<u8> {
        let line = |cells: Vec<String>| {
            let (quote, space) =
                (if self.is_quoted { "\"" } else { "" }, if self.is_padded { " " } else { "" });
            let cells: Vec<_> =
                cells.iter().map(|cell| format!("{space}{quote}{cell}{quote}{space}")).collect();
            cells.join(self.delimiter)
        };
        let mut numbers = numbers
            .iter()
            .map(|number| format!("{}{}5", number, if self.delimiter == ";" { ',' } else { '.' }));
        let header = if self.shouts { header.to_uppercase() } else { header.to_owned() };
        let mut lines = vec![line(header.split(',').map(str::to_owned).collect())];
        for row in 0..NAMES.len() {
            let cell = |kind| match kind {
                'n' => numbers.next().unwrap(),
                _ => NAMES[(row + usize::from(kind == 'b')) % NAMES.len()].to_owned(),
            };
            lines.push(line(kinds.chars().map(cell).collect()));
        }
        lines.splice(..0, self.has_title.then(|| "Survey of May".to_owned()));
        let mut text = lines.join(&self.line_end.repeat(1 + usize::from(self.has_blank_rows)));
        text += if self.has_final_newline { self.line_end } else { "" };
        match self.encoding {
            0 => text.into(),
            1 => format!("\u{feff}{text}").into(),
            _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

fn ids() -> Ids {
    parse_inline(&NAMES.map(|name| format!("\"{name}\"")).join(","), "ids").unwrap().ids
}

fn shown(what: impl std::fmt::Debug) -> String {
    format!("{what:?}")
}

fn items(path: &Path, format: ItemFormat) -> Result<String> {
    read_items(path, Some(format), &Default::default())
        .map(|data| shown((data.profits, data.weights, data.names)))
}

type Reader = fn(&Path) -> Result<String>;

/// Each reader's header, its columns' kinds, and what it makes of a file.
const TABLES: &[(&str, &str, Reader)] = &[
    ("from,to,cost", "abn", |path| {
        read_graph(path, None, &Default::default()).map(|graph| crate::shown(Ok(graph)))
    }),
    (",1ST,B,É", "annn", |path| {
        let data = read_costs(path, None, &Default::default())?;
        Ok(shown((data.shape, data.values, data.labels)))
    }),
    ("set,name,x,y", "abnn", |path| {
        read_sets(path, None, &Default::default()).map(|data| shown((data.values, data.sets, data.labels)))
    }),
    ("name,profit,weight", "ann", |path| items(path, ItemFormat::Table)),
    ("item,amount", "an", |path| items(path, ItemFormat::Numbers)),
    ("amount", "n", |path| items(path, ItemFormat::Numbers)),
    ("id", "a", |path| {
        read_vertices(path, Places::Graph(&ids()), &Default::default()).map(|noted| noted.data).map(shown)
    }),
    ("from,to", "ab", |path| {
        read_pairs(path, Places::Graph(&ids()), &Default::default()).map(|noted| noted.data).map(shown)
    }),
    ("id,label", "ab", |path| {
        read_labels(path, &ids(), &Default::default())
            .map(|noted| noted.data)
            .map(|labels| crate::labels::named(Some(labels)))
    }),
    ("id,x,y", "ann", |path| {
        read_coordinates(path, &ids(), &Default::default()).map(|noted| noted.data).map(shown)
    }),
    ("set,vertex,weight", "abn", |path| {
        read_seeds(path, &ids(), &Default::default())
            .map(|noted| noted.data)
            .map(|data| shown(data.seeds) + &crate::labels::named(data.sets))
    }),
    ("key,other", "ab", |path| {
        let mut options = TableOptions::default();
        options.keys = vec!["key".to_owned()];
        let table = read_table(path, None, &options)?;
        key_words([&table; 2], &[[table.column("key")?, table.column("other")?]], false).map(shown)
    }),
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_saved_file_gives_the_clean_ones_result(saving in savings(), numbers in prop::array::uniform12(0..2000u32)) {
        for (header, kinds, read) in TABLES {
            let [clean, saved] = [&CLEAN, &saving].map(|way| from_file("t.csv", way.file(header, kinds, &numbers), read));
            prop_assert_eq!(saved, Ok(clean.unwrap()), "{}", header);
        }
    }
}

#[test]
fn a_vertex_that_starts_like_a_comment_is_not_dropped() {
    let ids = parse_inline("\"#rust\"-\"%go\"-c", "ids").unwrap().ids;
    let vertices = from_file("v.txt", "# tags\n#rust\n# c\n%go\n", |path| {
        read_vertices(path, Places::Graph(&ids), &Default::default()).map(|noted| noted.data)
    });
    assert_eq!(vertices, Ok(vec![0, 1]));
    for text in ["#rust c\n# c c\nc %go # last\n", "from,to\n#rust,c\n# one more\nc,%go\n"] {
        assert_eq!(
            from_file("p.txt", text, |path| read_pairs(path, Places::Graph(&ids), &Default::default())
                .map(|noted| noted.data)),
            Ok(vec![[0, 2], [2, 1]])
        );
    }
    let labels = from_file("l.csv", "id,label\n#rust,x\nc,y\n", |path| {
        read_labels(path, &ids, &Default::default()).map(|noted| noted.data)
    });
    assert_eq!(crate::labels::named(labels.ok()), "x _ y");
    let points = parse_sets(
        &b"set,x\n#1,5\n#2,6\n# a note, too, here\n"[..],
        "s.csv",
        SetFormat::Table,
        &Default::default(),
    );
    assert_eq!(points.unwrap().shape, [2, 1, 1]);
}

#[test]
fn names_in_another_encoding_and_other_formats_are_named_by_every_reader() {
    for (header, kinds, read) in TABLES {
        let text = String::from_utf8(CLEAN.file(header, kinds, &[1; 12])).unwrap();
        let (before, after) = text.split_once('ü').unwrap_or_default();
        for (bytes, words) in [
            ([before.as_bytes(), b"\xfc", after.as_bytes()].concat(), "not UTF-8"),
            (b"PK\x03\x04 xl/".into(), "--format xlsx"),
        ] {
            let error = from_file("t.csv", bytes, read).unwrap_err();
            assert!(
                error.cause.contains(words) || (before.is_empty() && error.line.is_some()),
                "{header}: {error}"
            );
        }
    }
}
