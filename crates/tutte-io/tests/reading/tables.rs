//! Tables to join and their keys, and edge lists in Parquet.

use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Decimal128Array, DictionaryArray, Float32Array, Float64Array,
    Int8Array, Int64Array, ListArray, RecordBatch, StringArray, TimestampMillisecondArray, UInt64Array,
};
use parquet::arrow::ArrowWriter;
use parquet::column::writer::ColumnWriter;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;
use tutte_io::ErrorKind::{Ambiguous, Malformed, Truncated, Weight};
use tutte_io::{
    Compare, DecimalMark, ErrorKind, Format, JoinedColumns, JoinedWriter, Result, Table, TableFormat,
    TableOptions, key_words, parse_graph, parse_table,
};

use crate::{assert_refused, shown, some};

fn csv_with(text: impl AsRef<[u8]>, change: impl FnOnce(&mut TableOptions)) -> Result<Table> {
    let mut options = TableOptions::default();
    options.keys = vec!["key".to_owned()];
    change(&mut options);
    parse_table(text.as_ref(), "input.csv", TableFormat::Csv, &options)
}

fn csv(text: impl AsRef<[u8]>) -> Result<Table> {
    csv_with(text, |_| {})
}

fn parquet(columns: &[(&str, ArrayRef)]) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns.iter().cloned()).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn from_parquet(bytes: &[u8]) -> Result<Table> {
    parse_table(bytes, "input.parquet", TableFormat::Parquet, &TableOptions::default())
}

fn typed(column: impl arrow_array::Array + 'static) -> Table {
    from_parquet(&parquet(&[("key", Arc::new(column))])).unwrap()
}

fn texts(cells: &str) -> Table {
    csv(format!("key\n{}", cells.replace(' ', "\n"))).unwrap()
}

fn as_csv(table: &Table) -> String {
    let (mut text, columns) = (Vec::new(), JoinedColumns::new(table, None, &[]).unwrap());
    let mut writer = JoinedWriter::csv(&mut text, columns, "").unwrap();
    writer.write(&(0..table.rows() as u32).collect::<Vec<_>>(), &[]).unwrap();
    writer.finish().unwrap();
    String::from_utf8(text).unwrap()
}

/// The pairs of rows whose first columns are equal.
fn equal(left: &Table, right: &Table) -> Result<Vec<[usize; 2]>> {
    let sides = key_words([left, right], &[[0, 0]], false)?;
    let key = |side: usize, row: usize| {
        let is_valid = sides[side].valid.as_ref().is_none_or(|valid| valid[row] != 0);
        is_valid.then(|| sides[side].columns.iter().map(|words| words[row]).collect::<Vec<_>>())
    };
    let pairs = (0..left.rows()).flat_map(|a| (0..right.rows()).map(move |b| [a, b]));
    Ok(pairs.filter(|&[a, b]| key(0, a).is_some() && key(0, a) == key(1, b)).collect())
}

#[test]
fn tables_as_people_save_them_read_as_the_clean_one() {
    let clean = "key,price\nä,\"1,5\"\n,2\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(as_csv(&csv(utf16).unwrap()), clean);
    for saved in [
        "\u{feff}key,price\r\n\"ä\",\"1,5\"\r\n\r\n,2",
        "key;price\rä;1,5\r;2\r;\r",
        "sep=;\nkey;price\nä;1,5;\n;2;\n",
        "Prices by key,\n,\nkey,price\nä,\"1,5\"\n  \n,2\n",
        "key\tprice\nä\t1,5\n\t2\n",
    ] {
        assert_eq!(as_csv(&csv(saved).unwrap()), clean, "{saved:?}");
    }
    let spaced = csv("Key , price\n  a ,1\n \"b\",2\n02,3\n ,4\n").unwrap();
    assert_eq!((spaced.column("key"), spaced.column("PRICE"), spaced.column("2")), (Ok(0), Ok(1), Ok(1)));
    assert_eq!(equal(&spaced, &texts("b a 1 \"\"")).unwrap(), [[0, 1], [1, 0]]);
    let literal = csv_with("key\tb\n\"Al\" Y\t\"\n", |options| options.literal_quotes = true).unwrap();
    assert_eq!(as_csv(&literal), "key,b\n\"\"\"Al\"\" Y\",\"\"\"\"\n");
}

#[test]
fn rows_that_may_be_empty_ones_are_refused_or_kept() {
    for (text, skipped, kept) in [("key\r\na\r\n\r\n\" \"\r\n\r\n", 2, 3), ("key,b\n\n,\na,1\n", 1, 2)] {
        let table = csv(text).unwrap();
        assert!(
            table.rows() == skipped && table.require_clear_rows().is_err_and(|error| error.line == Some(3)),
            "{table:?}"
        );
        assert_eq!(csv_with(text, |options| options.keep_empty_rows = Some(true)).unwrap().rows(), kept);
    }
}

#[test]
fn old_time_stamps_and_uuids_read_as_their_writers_meant() {
    let schema = "message m { required fixed_len_byte_array(16) id (UUID); required int96 until; required binary word; }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    while let Some(mut column) = group.next_column().unwrap() {
        match column.untyped() {
            ColumnWriter::FixedLenByteArrayColumnWriter(ids) => {
                ids.write_batch(&[vec![0xab; 16].into()], None, None)
            }
            ColumnWriter::Int96ColumnWriter(stamps) => {
                stamps.write_batch(&[vec![0, 0, 5_373_484].into()], None, None)
            }
            ColumnWriter::ByteArrayColumnWriter(words) => words.write_batch(&["a".into()], None, None),
            _ => unreachable!(),
        }
        .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    let (table, id) =
        (from_parquet(&file.into_inner().unwrap()).unwrap(), "abababab-abab-abab-abab-abababababab");
    assert_eq!(as_csv(&table), format!("id,until,word\n{id},9999-12-31T00:00:00,a\n"));
    assert_eq!(equal(&table, &texts(&id.to_uppercase())).unwrap(), [[0, 0]]);
}

#[test]
fn bad_tables_give_the_line_and_the_cause() {
    assert_refused(csv(""), Truncated, 0, "empty");
    assert_refused(
        csv("key,b\r\n\r\n1,\"x\r\ny\"\r\n2\r\n"),
        Malformed,
        5,
        "1 cell (`2`), but the header has 2",
    );
    assert_refused(csv("key,b\r1,2\r1,2,3"), Malformed, 3, "has 3 cells");
    assert_refused(csv("key,b\n1,\"x\n2,y\n"), Malformed, 2, "never closed");
    assert_refused(csv("key,b\n1,\"x\"y\n"), Malformed, 2, "follows a closing quote");
    assert_refused(csv(b"key\nZ\xfcrich\n"), Malformed, 2, "not UTF-8");
    assert_refused(csv_with("a,b;c\n", |options| options.header = Some(false)), Ambiguous, 1, "--delimiter");
    assert_refused(csv("key,key\n").unwrap().column("key"), Ambiguous, 0, "both column 1 and column 2");
    assert_refused(csv("Report\nk,v\n1,2").unwrap().column("key"), Malformed, 0, "are `k`, `v`");
    assert_refused(from_parquet(b"key\n1\n"), ErrorKind::Format, 0, "--format csv");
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
    assert_refused(equal(&commas, &texts("1.5")), Ambiguous, 2, "two decimal marks");
    assert_eq!(equal(&commas, &commas).unwrap(), [[0, 0], [1, 1]]);
    assert_eq!(equal(&texts("1.5 1.50 1.5.1"), &texts("1.50")).unwrap(), [[1, 0]]);
}

#[test]
fn parquet_cells_keep_their_types_through_a_join() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1), None]), None]);
    let table = from_parquet(&parquet(&[
        ("key", Arc::new(Date32Array::from(vec![0, 1]))),
        ("list", Arc::new(lists)),
    ]))
    .unwrap();
    let mut bytes = Vec::new();
    let columns = JoinedColumns::new(&table, Some(&table), &[[0, 0]]).unwrap();
    let mut writer = JoinedWriter::parquet(&mut bytes, columns).unwrap();
    writer.write(&[1, u32::MAX], &[u32::MAX, 0]).unwrap();
    writer.finish().unwrap();
    let back = from_parquet(&bytes).unwrap();
    assert_eq!(as_csv(&back), "key,list,list_right\n1970-01-02,,\n1970-01-01,,\"[1, ]\"\n");
    assert_eq!(equal(&back, &table).unwrap(), [[0, 1], [1, 0]]);
}

#[test]
fn an_edge_list_in_parquet_has_its_columns_by_name_or_in_order() {
    let ids: ArrayRef = Arc::new(Int64Array::from(vec![7, 8]));
    let reals = |second: Option<f64>| Arc::new(Float64Array::from(vec![Some(8.0), second])) as ArrayRef;
    let read = |columns: &[(&str, ArrayRef)]| {
        parse_graph(&parquet(columns)[..], "g.parquet", Format::Edges, &Default::default())
    };
    assert_eq!(
        shown(read(&[("Cost", reals(Some(0.5))), ("dst", reals(Some(9.0))), ("src", ids.clone())])),
        "7>8:8 8>9:0.5"
    );
    assert_eq!(
        shown(read(&[("u", ids.clone()), ("v", Arc::new(StringArray::from(vec!["a", "7"])))])),
        "7>a 8>7"
    );
    assert_refused(
        read(&[("u", ids.clone()), ("v", reals(None))]),
        Malformed,
        0,
        "in row 2, the target is missing",
    );
    assert_refused(
        read(&[("u", ids.clone()), ("v", ids.clone()), ("weight", reals(Some(-1.0)))]),
        Weight,
        0,
        "negative",
    );
    assert_eq!(
        shown(read(&[("u", ids.clone()), ("v", ids.clone()), ("__index_level_0__", ids.clone())])),
        "7>7 8>8"
    );
    assert_refused(
        read(&[("u", ids.clone()), ("v", reals(Some(f64::NAN)))]),
        Malformed,
        0,
        "the target is missing (`NaN`)",
    );
    assert_refused(read(&[("target", ids.clone()), ("page", ids)]), Ambiguous, 0, "--source-column");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_cells_come_out_as_they_went_in(rows in proptest::collection::vec(("[a-c]", "[a ,;\"\r\né#]{0,6}"), 0..8)) {
        let mut writer = ::csv::Writer::from_writer(Vec::new());
        writer.write_record(["key", "cell"]).unwrap();
        rows.iter().for_each(|(key, cell)| writer.write_record([key, cell]).unwrap());
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(as_csv(&csv(&text).unwrap()), text);
    }

    #[test]
    fn a_damaged_parquet_file_is_read_or_refused_by_name(place: proptest::sample::Index, byte: u8) {
        let mut bytes = parquet(&[("key", Arc::new(StringArray::from(vec![Some("a"), None, Some("b")])))]);
        let place = place.index(bytes.len());
        bytes[place] = byte;
        match from_parquet(&bytes) {
            Ok(table) => prop_assert!(table.rows() <= 3),
            Err(error) => prop_assert_eq!(error.file, "input.parquet"),
        }
    }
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

#[test]
fn a_table_to_join_is_found_below_any_title_and_without_its_index() {
    for (text, key, header) in [
        ("Report, 2024\nkey,b\n1,a\n", "key", None),
        ("Report,\nkey,b\n1,a\n", "", None),
        ("# key,b\n1,a\n", "key", None),
        (",key,b,\n0,1,a,\n", "key", None),
        ("Report\n1,a\n", "", Some(false)),
    ] {
        let table = csv_with(text, |o| {
            (o.keys, o.header) = (Vec::from_iter(some(key).filter(|key| !key.is_empty())), header)
        });
        assert_eq!(
            as_csv(&table.unwrap()),
            if header.is_some() { "1,a\n" } else { "key,b\n1,a\n" },
            "{text}"
        );
    }
    assert_eq!(as_csv(&csv(",key\nMazda,1\n").unwrap()), ",key\nMazda,1\n");
    assert_eq!(as_csv(&csv("key\na;b\nc;d\n").unwrap()), "key\na;b\nc;d\n");
    assert_refused(csv("key\n1,a\n2,b\n"), Malformed, 2, "the header has 1");
    assert_refused(csv("key\tb\n1\t\"a\n2\tb\"\n"), Malformed, 2, "--literal-quotes");
}
