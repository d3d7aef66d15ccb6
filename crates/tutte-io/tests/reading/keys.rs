//! When two keys of a join are equal.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    BooleanArray, Date32Array, Decimal128Array, DictionaryArray, Float32Array, Float64Array, Int8Array,
    Int64Array, RecordBatch, StringArray, TimestampMillisecondArray, UInt64Array,
};
use arrow_schema::{DataType, Field, Schema};
use tutte_io::ErrorKind::{Ambiguous, Malformed};
use tutte_io::{Compare, DecimalMark, ErrorKind, Table, TableOptions};

use crate::tables::{as_csv, csv, csv_with, equal, from_parquet, parquet_of, texts, typed};
use crate::{assert_refused, some};

/// A table with semicolons, whose keys `cells` has between bars.
fn keys(cells: &str, change: impl FnOnce(&mut TableOptions)) -> Table {
    csv_with(format!("key;a\n{};x\n", cells.replace('|', ";x\n")), change).unwrap()
}

#[test]
fn keys_compare_by_value_and_nothing_is_rounded_into_a_match() {
    let whole = typed(Int64Array::from(vec![Some(1), None, Some(-1), Some((1 << 53) + 1)]));
    let cents = typed(Decimal128Array::from(vec![100, 101]).with_precision_and_scale(9, 2).unwrap());
    let reals = typed(Float64Array::from(vec![2f64.powi(53), 1.0, f64::NAN, -0.0]));
    let (days, stamps) = (
        typed(Date32Array::from(vec![1, 400_000])),
        TimestampMillisecondArray::from(vec![86_400_001, 86_400_000]),
    );
    let words: DictionaryArray<Int8Type> = ["b", "a"].into_iter().collect();
    for (left, right, pairs) in [
        (&whole, &typed(Int8Array::from(vec![-1, 0])), vec![[2, 0]]),
        (&whole, &typed(UInt64Array::from(vec![u64::MAX, 1])), vec![[0, 1]]),
        (&whole, &texts("01 9007199254740992 9007199254740993"), vec![[0, 0], [3, 2]]),
        (&whole, &texts("1.0 1.4 99999999999999999999"), vec![[0, 0]]),
        (&whole, &cents, vec![[0, 0]]),
        (&whole, &reals, vec![[0, 1]]),
        (&texts("1.005 1.010"), &cents, vec![[1, 1]]),
        (&reals, &texts("NaN 0"), vec![[2, 0], [3, 1]]),
        (&typed(Float32Array::from(vec![0.1])), &texts("0.1"), vec![[0, 0]]),
        (&days, &typed(stamps.clone()), vec![[0, 1]]),
        (&days, &texts("1970-01-02T09:00:00 1970-01-02 3065-03-01"), vec![[0, 1], [1, 2]]),
        (&typed(stamps.clone().with_timezone("UTC")), &texts("1970-01-02T01:00:00+01:00"), vec![[1, 0]]),
        (&typed(BooleanArray::from(vec![false, true])), &texts("TRUE"), vec![[1, 0]]),
        (&typed(words), &texts("a"), vec![[1, 0]]),
    ] {
        assert_eq!(equal(left, right).unwrap(), pairs, "{} with {}", as_csv(left), as_csv(right));
    }
    for bad in ["x1", "-", "."] {
        assert_refused(
            equal(&whole, &texts(&format!("1 {bad}"))),
            Malformed,
            3,
            "`key` of input.parquet, which is Int64",
        );
    }
    let refused =
        |left: &Table, right: &Table, words| assert_refused(equal(left, right), ErrorKind::Format, 0, words);
    refused(&typed(StringArray::from(vec!["1"])), &whole, "which is text, cannot be compared with `key`");
    refused(&days, &typed(stamps.with_timezone("UTC")), "as only one has a zone");
}

#[test]
fn a_time_is_never_put_in_a_zone_by_a_guess() {
    // 01:30 UTC on the day on which Berlin's clocks go back.
    let stamps = TimestampMillisecondArray::from(vec![1_729_992_600_000]);
    let (plain, berlin) = (typed(stamps.clone()), typed(stamps.with_timezone("Europe/Berlin")));
    for (column, key, words) in [
        (&plain, "2024-10-27T02:30:00+01:00", "has a zone"),
        (&plain, "2024-10-27T01:30:00Z", "has a zone"),
        (&typed(Date32Array::from(vec![0])), "1970-01-01T00:00:00Z", "has a zone"),
        (&berlin, "2024-10-27T02:30:00", "as the clocks change"),
        (&berlin, "2024-03-31T02:30:00", "as the clocks change"),
    ] {
        assert_refused(equal(column, &texts(&format!("2024-01-01 {key}"))), Ambiguous, 3, words);
    }
    assert_eq!(equal(&berlin, &texts("2024-10-27T03:30:00 2024-10-27T02:30:00+01:00")).unwrap(), [[0, 1]]);
}

#[test]
fn a_key_never_misses_its_partner_by_its_decimal_mark() {
    let (grouped, commas) = ("key;a\n350;x\n1.200;y\n", csv("key;a\n3,25;x\n1,50;y\n").unwrap());
    let stated = csv_with(grouped, |options| options.decimal_mark = Some(DecimalMark::Point)).unwrap();
    for other in [texts("1200 1.2"), typed(Float64Array::from(vec![1200.0, 1.2]))] {
        assert_refused(equal(&csv(grouped).unwrap(), &other), Ambiguous, 3, "`1.200` may have decimals");
        assert_eq!(equal(&stated, &other).unwrap(), [[1, 1]]);
    }
    assert_refused(equal(&commas, &texts("1.5")), Ambiguous, 2, "are one number");
    assert_eq!(equal(&commas, &commas).unwrap(), [[0, 0], [1, 1]]);
    let reals = typed(Float64Array::from(vec![1.5, 1.125, 1200.0]));
    assert_eq!(equal(&keys("1,50|1,125|1.200", |_| {}), &reals).unwrap(), [[0, 0], [1, 1], [2, 2]]);
    assert_eq!(equal(&keys("1.5|1,200", |_| {}), &reals).unwrap(), [[0, 0], [1, 2]]);
    let comma = |options: &mut TableOptions| options.decimal_mark = Some(DecimalMark::Comma);
    assert_eq!(equal(&keys("1.200", comma), &reals).unwrap(), [[0, 2]]);
    assert_eq!(equal(&keys("350|1.200", comma), &texts("1.2 1200")).unwrap(), [[1, 1]]);
    assert_refused(equal(&keys("1.5|1.200", comma), &texts("1200")), Ambiguous, 2, "another decimal mark");
    let english = csv_with("key,a\n1.125,x\n", comma).unwrap();
    assert_refused(equal(&keys("1125", comma), &english), Ambiguous, 2, "`1.125` may have decimals");
    assert_refused(equal(&keys("1.125", comma), &english), Ambiguous, 2, "`1.125` may have decimals");
    assert_refused(equal(&texts("1.200"), &csv(grouped).unwrap()), Ambiguous, 3, "`1.200` may have decimals");
    assert_refused(equal(&keys("1,125", |_| {}), &reals), Ambiguous, 2, "--decimal comma");
    assert_refused(equal(&keys("1.5|2,5", |_| {}), &reals), Ambiguous, 3, "another decimal mark");
    assert_refused(equal(&keys("$1.5", |_| {}), &reals), Malformed, 2, "cannot be compared");
}

#[test]
fn a_value_in_two_spellings_that_could_be_codes_matches_once_that_is_asked_for() {
    let by = |compare| move |options: &mut TableOptions| options.compare = Some(compare);
    for (left, right) in [
        ("1,0", "1"),
        ("1,50", "1,5"),
        ("1,5", "1.5"),
        ("1.50", "1.5"),
        ("1.200,50", "1200,5"),
        ("1,200.50", "1200.5"),
        ("1\u{202f}200", "1200"),
        ("$5.00", "5"),
        ("+4930", "4930"),
        ("9:30", "09:30:00"),
        ("1:05 PM", "13:05"),
        ("6/1/2021", "06/01/2021"),
        ("1-Jun-21", "01-JUN-21"),
        ("June 1, 2021", "1 Jun 2021"),
        ("2021-9", "2021-09"),
        ("1.6.21 9:30", "01.06.21 09:30:00"),
        ("2021-06-01 9:30", "2021-06-01T09:30:00"),
    ] {
        let [left, right] = [left, right].map(|key| format!("{key}|other"));
        assert_refused(equal(&keys(&left, |_| {}), &keys(&right, |_| {})), Ambiguous, 2, "--compare value");
        for (compare, pairs) in [(Compare::Value, &[[0, 0], [1, 1]][..]), (Compare::Text, &[[1, 1]])] {
            assert_eq!(
                equal(&keys(&left, by(compare)), &keys(&right, by(compare))).unwrap(),
                pairs,
                "{left}"
            );
        }
    }
    let by_value = |left, right| equal(&keys(left, by(Compare::Value)), &keys(right, by(Compare::Value)));
    assert_refused(by_value("1,200", "1200"), Ambiguous, 2, "--decimal point or --decimal comma");
    assert_refused(by_value("1.200", "1200"), Ambiguous, 2, "group thousands");
    assert_refused(by_value("$5", "€5"), Ambiguous, 2, "different currencies");
    assert_refused(by_value("6/1/2021", "6.1.2021"), Ambiguous, 0, "one notation");
    assert!(by_value("2021-06-01 10:00|a", "2021-06-01T10:00:00Z|b").unwrap().is_empty());
    for (mark, partner) in [(DecimalMark::Point, 0), (DecimalMark::Comma, 1)] {
        let stated = |options: &mut TableOptions| {
            (options.compare, options.decimal_mark) = (Some(Compare::Value), Some(mark));
        };
        assert_eq!(equal(&keys("1,200", stated), &keys("1200|1,2", stated)).unwrap(), [[0, partner]]);
    }
}

#[test]
fn times_as_spreadsheets_write_them_match_those_of_programs() {
    let plain = |cells| keys(cells, |_| {});
    let typed_ones =
        plain("1970-01-02 9:30:00|1970/1/2 9:30|1970-01-02 09:30:00 AM|1970-01-02 9:30 PM|1970-1-2");
    let stamps = TimestampMillisecondArray::from(vec![120_600_000, 86_400_000]);
    for other in [plain("1970-01-02T09:30:00|1970-01-02"), typed(stamps)] {
        assert_eq!(equal(&typed_ones, &other).unwrap(), [[0, 0], [1, 0], [2, 0], [4, 1]]);
    }
    let times = plain("9:30:00|09:30:00.000000|9:30:00 PM");
    assert_eq!(equal(&times, &plain("09:30:00|21:30:00")).unwrap(), [[0, 0], [1, 0], [2, 1]]);
    assert_eq!(equal(&plain("1970-01-02 9:30+01:00"), &plain("1970-01-02T08:30:00Z")).unwrap(), [[0, 0]]);
    let zoned = plain("1970-01-02T10:30:00+01:00");
    assert_refused(equal(&plain("1970-01-02 9:30"), &zoned), Ambiguous, 2, "only one has a zone");
    assert_refused(equal(&plain("6/1/21"), &plain("6/1/2021")), Ambiguous, 0, "one notation");
}

#[test]
fn dates_in_a_notation_or_an_order_that_the_other_table_lacks_are_refused() {
    let joined = |left, right| equal(&keys(left, |_| {}), &keys(right, |_| {}));
    for (left, right, words) in [
        ("2021-06-01|13/06/2021", "2021-06-01|2021-06-13", "`13/06/2021` is in another notation"),
        ("2021-06-01|2021-06-13", "2021-06-01|13-Jun-21", "`13-Jun-21` is in another notation"),
        (
            "01/02/2021|01/13/2021",
            "01/02/2021|13/01/2021",
            "`01/13/2021` has its day and month in another order",
        ),
    ] {
        assert_refused(joined(left, right), Ambiguous, 3, words);
    }
    for (left, right) in
        [("01/02/2021|01/13/2021", "01/02/2021"), ("1.2.30|2021.1.2|2021-06-01", "1.2.30|13.1.10")]
    {
        assert_eq!(joined(left, right).unwrap(), [[0, 0]]);
    }
}

#[test]
fn numbers_that_both_tables_store_as_text_are_not_merged() {
    let stored = |keys: &[&str]| typed(StringArray::from(keys.to_vec()));
    assert_refused(equal(&stored(&["3.9", "3.10"]), &stored(&["3.1"])), Ambiguous, 0, "--compare text");
    assert!(equal(&stored(&["1e3"]), &stored(&["1000"])).unwrap().is_empty());
}

#[test]
fn keys_that_may_be_versions_are_not_matched_by_value() {
    let versions = texts("3.9 3.10 3.11");
    for [left, right] in [[&versions, &texts("3.11 3.1")], [&texts("3.11 3.1"), &texts("2.7 3.10")]] {
        assert_refused(equal(left, right), Ambiguous, 3, "could be two codes");
    }
    assert_eq!(equal(&versions, &texts("3.10 3.2 3.9")).unwrap(), [[0, 2], [1, 0]]);
    assert_eq!(equal(&texts("3.09 3.10 4.0"), &texts("3.1 4")).unwrap(), [[1, 0], [2, 1]]);
    for (compare, pairs) in [(Compare::Value, &[[1, 0]][..]), (Compare::Text, &[])] {
        let said = |cells| keys(cells, |options| options.compare = Some(compare));
        assert_eq!(equal(&said("3.9|3.10"), &said("3.1")).unwrap(), pairs);
    }
}

#[test]
fn periods_are_their_text_and_not_their_numbers() {
    let periods = |frequency: &str| {
        let notes =
            [("name", "pandas.period".to_owned()), ("metadata", format!(r#"{{"freq": "{frequency}"}}"#))];
        let notes = notes.map(|(name, note)| (format!("ARROW:extension:{name}"), note));
        let field = Field::new("key", DataType::Int64, false).with_metadata(HashMap::from(notes));
        let numbers = Arc::new(Int64Array::from(vec![-1, 13]));
        let batch = RecordBatch::try_new(Arc::new(Schema::new(vec![field])), vec![numbers]).unwrap();
        from_parquet(&parquet_of(&batch)).unwrap()
    };
    for (frequency, cells) in [
        ("D", "1969-12-31 1970-01-14"),
        ("M", "1969-12 1971-02"),
        ("Q-DEC", "1969Q4 1973Q2"),
        ("Y-DEC", "1969 1983"),
    ] {
        assert_eq!(as_csv(&periods(frequency)), as_csv(&texts(cells)));
        assert_eq!(equal(&periods(frequency), &texts(cells)).unwrap(), [[0, 0], [1, 1]]);
    }
    assert_eq!(equal(&periods("W-SUN"), &periods("W-SUN")).unwrap(), [[0, 0], [1, 1]]);
    assert_refused(equal(&periods("M"), &periods("W-SUN")), ErrorKind::Format, 0, "`W-SUN` compare only");
    assert_refused(
        equal(&periods("M"), &typed(Int64Array::from(vec![13]))),
        ErrorKind::Format,
        0,
        "a period",
    );
}

#[test]
fn empty_text_is_a_key_between_tables_that_have_nulls_of_their_own() {
    let table = typed(StringArray::from(vec![Some(""), None, Some("a")]));
    assert_eq!(equal(&table, &table).unwrap(), [[0, 0], [2, 2]]);
    assert_eq!(equal(&table, &keys("|a", |_| {})).unwrap(), [[2, 1]]);
}

#[test]
fn keys_of_text_compare_by_value_where_they_all_have_one() {
    for (left, right, pairs) in [
        ("0 7 \"\" 4294967303", "7 \"\" 4294967303 -0", vec![[0, 3], [1, 0], [3, 2]]),
        ("4.0 2e1 NA 2.50", "20 NA 4 2.5 NULL", vec![[0, 2], [1, 0], [3, 3]]),
        ("True FALSE", "false", vec![[1, 0]]),
        ("2024-01-01 2024-01-02T09:00:00", "2024-01-01T00:00:00.000 2024-01-02", vec![[0, 0]]),
        ("2024-01-01T01:00:00+01:00", "2024-01-01T00:00:00Z", vec![[0, 0]]),
        ("01 1 a A", "1 01 a", vec![[0, 1], [1, 0], [2, 2]]),
        ("u\u{308} '=x", "=x ü", vec![[0, 1], [1, 0]]),
        ("10000000000000000001", "10000000000000000002 10000000000000000001.0", vec![[0, 1]]),
    ] {
        assert_eq!(equal(&texts(left), &texts(right)).unwrap(), pairs, "{left} with {right}");
    }
    assert_eq!(equal(&texts("1 NA"), &typed(Float64Array::from(vec![1.0]))).unwrap(), [[0, 0]]);
}

#[test]
fn keys_that_may_be_meant_to_match_are_refused_until_an_option_says() {
    let with = |keys: &str, change: fn(&mut TableOptions)| {
        csv_with(format!("key\n{}", keys.replace(' ', "\n")), change).unwrap()
    };
    let cases: [(_, _, _, fn(&mut TableOptions), _); 6] = [
        ("01067", "1067", "--compare value", |o| o.compare = Some(Compare::Value), 1),
        ("01067", "1067", "--compare text", |o| o.compare = Some(Compare::Text), 0),
        ("Bern", "bern", "--compare text", |o| o.compare = Some(Compare::Text), 0),
        ("NA EU", "NA EU", "--null NA", |o| o.null = some("NA"), 1),
        ("NA EU", "NA EU", "--null ''", |o| o.null = some(""), 2),
        ("2024-01-31", "31/01/2024", "one notation", |o| o.compare = Some(Compare::Text), 0),
    ];
    for (left, right, words, settle, matches) in cases {
        let error = equal(&texts(left), &texts(right)).unwrap_err();
        assert!(error.kind == Ambiguous && error.cause.contains(words), "{error}");
        assert_eq!(equal(&with(left, settle), &with(right, settle)).unwrap().len(), matches);
    }
}
