use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use tutte_io::{Compare, Format};

use crate::any_bytes::{READERS, accepts};
use crate::{options, parse_with, shown, some};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn every_reader_accepts_its_own_sample() {
    for &(reader, valid) in READERS {
        assert!(accepts(reader, valid, 0), "{}", String::from_utf8_lossy(valid));
    }
}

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
    #![proptest_config(seeded(1000))]

    /// Numbers of every length take the shortcut for plain rows, or just miss it.
    #[test]
    fn numbers_of_any_length_are_read_exactly(
        rows in prop::collection::vec(("[0-9]{1,12}", "[0-9]{1,20}", 0..1u64 << 40, 0..40u32), 1..12),
        delimiter in select(&[" ", "\t", ",", ";", ", ", "  "][..]),
        end in select(&["\n", "\r\n", "\r"][..]),
    ) {
        let text: String = rows.iter().map(|(from, to, weight, shift)| format!("{from}{delimiter}{to}{delimiter}{}{end}", weight >> shift)).collect();
        let expected: Vec<_> = rows.iter().map(|(from, to, weight, shift)| format!("{from}>{to}:{}", weight >> shift)).collect();
        let stated = options(|o| (o.header, o.compare, o.weight_column) = (Some(false), Some(Compare::Text), some("3")));

        prop_assert_eq!(shown(parse_with(text, Format::Edges, &stated)), expected.join(" "));
    }

    /// Each change puts a word in place of a few bytes, or of all that follow.
    #[test]
    fn a_changed_file_gives_a_sound_result_or_an_error_within_it(
        changes in prop::collection::vec((any::<Index>(), select(&[0, 1, 1, 3, 999][..]), select(&WORDS[..])), 1..8),
        options in prop_oneof![Just(0), any::<u8>()],
    ) {
        for &(reader, valid) in READERS {
            let mut bytes = valid.to_vec();
            for (place, length, word) in &changes {
                let start = place.index(bytes.len());
                bytes.splice(start..bytes.len().min(start + length), word.bytes());
            }
            accepts(reader, &bytes, options);
        }
    }
}
