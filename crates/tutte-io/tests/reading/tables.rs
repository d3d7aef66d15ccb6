//! Tables to join, and edge lists in Parquet.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, Date32Array, Float64Array, Int64Array, ListArray, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::column::writer::ColumnWriter;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;
use tutte_io::ErrorKind::{Ambiguous, Malformed, Truncated, Weight};
use tutte_io::{
    ErrorKind, Format, JoinedColumns, JoinedWriter, Result, Table, TableFormat, TableOptions, key_words,
    parse_graph, parse_table,
};

use crate::{assert_refused, shown, some};

pub fn csv_with(text: impl AsRef<[u8]>, change: impl FnOnce(&mut TableOptions)) -> Result<Table> {
    let mut options = TableOptions::default();
    options.keys = vec!["key".to_owned()];
    change(&mut options);
    parse_table(text.as_ref(), "input.csv", TableFormat::Csv, &options)
}

pub fn csv(text: impl AsRef<[u8]>) -> Result<Table> {
    csv_with(text, |_| {})
}

fn parquet(columns: &[(&str, ArrayRef)]) -> Vec<u8> {
    parquet_of(&RecordBatch::try_from_iter(columns.iter().cloned()).unwrap())
}

pub fn parquet_of(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn from_parquet(bytes: &[u8]) -> Result<Table> {
    parse_table(bytes, "input.parquet", TableFormat::Parquet, &TableOptions::default())
}

pub fn typed(column: impl arrow_array::Array + 'static) -> Table {
    from_parquet(&parquet(&[("key", Arc::new(column))])).unwrap()
}

pub fn texts(cells: &str) -> Table {
    csv(format!("key\n{}", cells.replace(' ', "\n"))).unwrap()
}

pub fn as_csv(table: &Table) -> String {
    let (mut text, columns) = (Vec::new(), JoinedColumns::new(table, None, &[]).unwrap());
    let mut writer = JoinedWriter::csv(&mut text, columns, "").unwrap();
    writer.write(&(0..table.rows() as u32).collect::<Vec<_>>(), &[]).unwrap();
    writer.finish().unwrap();
    String::from_utf8(text).unwrap()
}

/// The pairs of rows whose first columns are equal.
pub fn equal(left: &Table, right: &Table) -> Result<Vec<[usize; 2]>> {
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
