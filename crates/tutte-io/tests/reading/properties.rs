use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use tutte_io::Format;

use crate::{parse, shown};

const FORMATS: [(Format, &str); 6] = [
    (Format::Edges, ""),
    (Format::MatrixMarket, "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n"),
    (Format::Dimacs, "p sp 3 2\n"),
    (Format::Metis, "3 2 1\n"),
    (Format::Labelled, "t 2 1\n"),
    (Format::Lad, "3\n"),
];

const WORDS: [&str; 24] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "1,5",
    "4000000000",
    "a",
    "e",
    "v",
    "from",
    "to",
    "é",
    " ",
    " ",
    " ",
    "\n",
    "\n",
    "\r",
    "\t",
    ",",
    ";",
    "\"",
    "#",
];

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Numbers of every length take the shortcut for plain rows, or just miss it.
    #[test]
    fn numbers_of_any_length_are_read_exactly(
        rows in prop::collection::vec(("[0-9]{1,12}", "[0-9]{1,20}", 0..1u64 << 40, 0..40u32), 1..12),
        delimiter in select(&[" ", "\t", ",", ";", ", ", "  "][..]),
        end in select(&["\n", "\r\n", "\r"][..]),
    ) {
        let text: String = rows.iter().map(|(from, to, weight, shift)| format!("{from}{delimiter}{to}{delimiter}{}{end}", weight >> shift)).collect();
        let expected: Vec<_> = rows.iter().map(|(from, to, weight, shift)| format!("{from}>{to}:{}", weight >> shift)).collect();
        prop_assert_eq!(shown(parse(text, Format::Edges)), expected.join(" "));
    }

    #[test]
    fn any_text_gives_a_sound_graph_or_an_error_within_the_file(
        (format, header) in select(&FORMATS[..]),
        with_header: bool,
        words in prop::collection::vec(select(&WORDS[..]), 0..30),
    ) {
        let text = if with_header { header } else { "" }.to_owned() + &words.concat();
        match parse(&text, format) {
            Ok(graph) => {
                prop_assert!(graph.edges.as_flattened().iter().all(|&end| (end as usize) < graph.ids.len()));
                prop_assert!(graph.weights.is_none_or(|weights| weights.into_reals().len() == graph.edges.len()));
            }
            Err(error) => prop_assert!(error.line.unwrap_or(0) as usize <= text.split(['\n', '\r']).count()),
        }
    }
}
