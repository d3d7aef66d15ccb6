//! Cost matrices.

use ndarray::{Array3, array};
use ndarray_npy::WriteNpyExt;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tutte_io::{CostData, CostFormat, CostOptions, CostValues, ErrorKind, Result, parse_costs};

use crate::assert_refused;

fn csv(text: &str) -> Result<CostData> {
    parse_costs(text.as_bytes(), "c.txt", CostFormat::Table, &CostOptions::default())
}

fn npy(array: &impl WriteNpyExt, cut: usize) -> Result<CostData> {
    let mut bytes = Vec::new();
    array.write_npy(&mut bytes).unwrap();
    parse_costs(&bytes[..bytes.len() - cut], "c.npy", CostFormat::Table, &CostOptions::default())
}

#[test]
fn a_point_that_may_group_thousands_is_doubted_across_the_columns() {
    assert_refused(
        csv(",A,B\nx,350,inf\ny,inf,1.200\n"),
        ErrorKind::Ambiguous,
        3,
        "`1.200` may have decimals",
    );
    assert_eq!(csv("350,0.500\n400,1.200\n").unwrap().values.into_reals(), [350.0, 0.5, 400.0, 1.2]);
}

#[test]
fn a_matrix_is_the_same_however_it_was_saved() {
    for text in [
        "1.5,-2,inf\n4,,6",
        "\u{feff}1.5, -2, Infinity\r\n\r\n4, , 6\r\n",
        "1,5;-2;\r4;;6\r",
        "1.5\t-2\t\n4\t\t6\n",
        "# costs\n 1.5e0  -2 inf\n4 INF 6\n",
        "a,b,c,\n1.5,-2,NA,\n4,\\N,6,\n",
        ",a,b,c\nx,$1.50,-$2,\ny,$4,,$6\n,,,\n",
        "Costs,,\n1.5,-2,\n4,,6",
        "sep=;\n1,5;-2;\n4;;6",
        "Costs in May\n\n,a,b,c\nx,1.5,-2,\ny,4,\"\",6\n",
        "worker;a;b;c\n\"x\";1,5;-2;inf\ny;4;inf;6",
        "a b c\nx 1.5 -2 inf\ny 4 inf 6",
        "a,b,c\n1.5,-2,\n4,,6",
        "x,1.5,-2,\ny,4,,6",
    ] {
        let data = csv(text).unwrap();
        let expected = (vec![2, 3], CostValues::F64(vec![1.5, -2.0, 0.0, 4.0, 0.0, 6.0]), vec![2, 4]);
        assert_eq!((data.shape, data.values, data.forbidden), expected, "{text}");
        let named = |first: char, names: &[&str]| {
            text.contains(first).then(|| names.iter().map(|&name| name.to_owned()).collect())
        };
        assert_eq!(data.labels, [named('x', &["x", "y"]), named('b', &["a", "b", "c"])], "{text}");
    }
    assert_eq!(csv("7").unwrap().values, CostValues::I32(vec![7]));
    assert_eq!(csv("1\n-9007199254740993").unwrap().values, CostValues::I64(vec![1, -9_007_199_254_740_993]));
}

#[test]
fn doubtful_and_bad_tables_name_their_line() {
    for (text, kind, line, words) in [
        ("1,2\nnan,3", ErrorKind::Weight, 2, "NaN"),
        ("1,2,3\n4,5,6\n7,8", ErrorKind::Malformed, 3, "2 cells (`7`, `8`), but the first row has 3"),
        ("1,2\n3,n/a", ErrorKind::Malformed, 2, "`n/a` is not a number"),
        ("1,2\n3,-inf", ErrorKind::Weight, 2, "--maximize"),
        ("1,2\n3,1e999", ErrorKind::Weight, 2, "too large"),
        ("1,2\n3,9223372036854775808", ErrorKind::Weight, 2, "too large"),
        ("1,2\n,\n3,4", ErrorKind::Ambiguous, 2, "only empty costs"),
        ("1,2\n3,4\n,", ErrorKind::Ambiguous, 3, "only empty costs"),
        ("1,2,\n3,4,", ErrorKind::Ambiguous, 0, "the column `3` has only empty"),
        (",a,b\nx,1,2\ny,,", ErrorKind::Ambiguous, 3, "only empty costs"),
        ("0,1\n5,9", ErrorKind::Ambiguous, 1, "--labels"),
        ("0,5,9\n1,7,3\n2,4,4\n3,8,1", ErrorKind::Ambiguous, 1, "the first column"),
        ("n,a,b\n0,5,6\n1,7,8", ErrorKind::Ambiguous, 2, "--labels"),
        ("worker,a,b\n12,15,11\n10,13,17", ErrorKind::Ambiguous, 2, "the first column"),
        ("worker,305,101\nAnn,5,2\nBob,3,7", ErrorKind::Ambiguous, 1, "the first row"),
        ("Costs,,\nA,1,2", ErrorKind::Ambiguous, 1, "could be a title"),
        (",9,4\n3,5,6\n2,7,8", ErrorKind::Ambiguous, 1, "--labels"),
        (
            "worker,task,cost\na,x,3\nb,x,1\na,x,4",
            ErrorKind::Ambiguous,
            4,
            "`a` and `x` costs 4 here, but 3 in line 2",
        ),
        ("worker,task,cost\na,x,3\nb,x,nan", ErrorKind::Weight, 3, "NaN"),
        ("worker,task,cost,day\n1,2,3,4", ErrorKind::Ambiguous, 0, "--cost-column"),
        ("1,1,5\n1,2,6\n2,1,7\n2,2,9", ErrorKind::Ambiguous, 0, "--row-column 1"),
        ("1,2,50\n2,1,60\n1,1,70\n2,2,90", ErrorKind::Ambiguous, 0, "--row-column 1"),
        ("worker,job,score\nann,1,5\nann,2,7\nbob,1,3", ErrorKind::Ambiguous, 0, "--row-column 1"),
        ("A,x,5\nB,x,3", ErrorKind::Ambiguous, 0, "--row-column 1"),
        ("row,col\n0,1\n1,0\n0,0", ErrorKind::Ambiguous, 0, "lacks their costs"),
        ("$1,€2\n3,4", ErrorKind::Malformed, 1, "different currencies"),
        ("1,x,x\n7,3,8", ErrorKind::Malformed, 1, "--labels"),
        ("x,9,4\nx,3,8\n6,6,2", ErrorKind::Ambiguous, 1, "--labels"),
        ("5,9o\n7,3", ErrorKind::Malformed, 1, "`9o` is not a number"),
        ("#N/A,1,2\n4,3,1", ErrorKind::Malformed, 1, "`#N/A` is not a number"),
        (",,\n7,3,8", ErrorKind::Ambiguous, 1, "only empty costs"),
        ("a,b,c\n9,2", ErrorKind::Malformed, 2, "but the header has 3"),
        ("1.5;2\n3,5;4", ErrorKind::Ambiguous, 2, "--decimal"),
        ("\n", ErrorKind::Truncated, 0, "no costs"),
    ] {
        assert_refused(csv(text), kind, line, words);
    }
    for text in [
        ",0,1\n0,5,6\n1,7,8",
        ",101,205\n301,5,6\n425,7,8",
        "from,7,8\n7,5,6\n8,7,8",
        "Worker ID,a,b\n2,5,6\n1,7,8",
        "2024 costs\n,a,b\n7,5,6\n3,7,8",
    ] {
        let data = csv(text).unwrap();
        assert!(
            data.values == CostValues::I32(vec![5, 6, 7, 8]) && data.labels.iter().all(Option::is_some),
            "{text}"
        );
    }
    assert_eq!(csv(",3,4\n3,,5\n4,5,").unwrap().forbidden, [0, 4, 8]);
    assert_eq!(csv("from,a,b\na,0,\nc,,").unwrap().forbidden, [1, 2, 3]);
    assert_eq!(csv("id,a\n101,5").unwrap().shape, [1, 1]);
    let mut options = CostOptions::default();
    (options.labels, options.maximize) = (Some([true; 2]), true);
    let data = parse_costs(&b",0,1\n0,5,-inf\n1,7,8"[..], "c", CostFormat::Table, &options).unwrap();
    assert_eq!((data.values, data.forbidden), (CostValues::I32(vec![5, 0, 7, 8]), vec![1]));
}

#[test]
fn lists_of_pairs_are_never_taken_for_matrices() {
    for text in [
        "worker,job,hours\nann,a,1\nann,b,2\nbob,a,3",
        "ann,a,1\nann,b,2\nbob,a,3",
        ",,0\nann,a,1\nann,b,2\nbob,a,3",
    ] {
        let data = csv(text).unwrap();
        let expected = (Some(vec![[0, 0], [0, 1], [1, 0]]), CostValues::I32(vec![1, 2, 3]));
        assert_eq!((data.pairs, data.values), expected, "{text}");
    }
    let triples = array![[1.0, 0.0, 0.5], [0.0, 1.0, 2.0], [1.0, 1.0, 1.0], [0.0, 0.0, 1.5]];
    assert_refused(npy(&triples, 0), ErrorKind::Ambiguous, 0, "--row-column 1");
    assert_eq!(npy(&array![[1, 5, 2], [2, 4, 1], [1, 4, 3], [2, 5, 2]], 0).unwrap().shape, [4, 3]);
}

#[test]
fn or_library_rows_span_lines() {
    let read = |text: &str| parse_costs(text.as_bytes(), "c", CostFormat::OrLibrary, &CostOptions::default());
    assert_eq!(read(" 2\r\n 1 2 3\r\n 4").unwrap().values, CostValues::I32(vec![1, 2, 3, 4]));
    assert_refused(read("2\n1 2 3"), ErrorKind::Truncated, 2, "the 4 costs");
    assert_refused(read("1\n1\n2"), ErrorKind::Malformed, 3, "more costs");
    assert_refused(read("70000"), ErrorKind::Limit, 1, "past the limit");
}

#[test]
fn arrays_of_any_order_and_type() {
    let by_columns = npy(&array![[1.0f32, 2.0], [f32::INFINITY, 4.0]].reversed_axes(), 0).unwrap();
    assert_eq!(
        (by_columns.values, by_columns.forbidden),
        (CostValues::F32(vec![1.0, 0.0, 2.0, 4.0]), vec![1])
    );
    let batch = npy(&Array3::from_elem((2, 1, 1), u32::MAX - 1), 0).unwrap();
    assert_eq!((batch.shape, batch.values), (vec![2, 1, 1], CostValues::I64(vec![(u32::MAX - 1).into(); 2])));
    assert_eq!(npy(&array![[1, u64::MAX]], 0).unwrap().forbidden, [1]);
    assert_refused(npy(&array![[1.0, 2.0], [f64::NAN, 4.0]], 0), ErrorKind::Weight, 0, "[1, 0] is NaN");
    assert_refused(npy(&array![[1, 2]], 4), ErrorKind::Truncated, 0, "truncated");
    assert_refused(npy(&array![1, 2], 0), ErrorKind::Format, 0, "2 or 3 axes");
    assert_eq!(npy(&array![[1u64]], 0).unwrap().values, CostValues::I64(vec![1]));
    assert_refused(npy(&array![[u64::MAX - 1]], 0), ErrorKind::Weight, 0, "too large");
}

#[test]
fn a_long_array_is_read_whole_and_ends_where_its_header_says() {
    for columns in [32_767, 32_768, 32_769] {
        let mut costs =
            Array3::from_shape_fn((1, 2, columns), |(_, row, column)| (row * columns + column) as f32);
        costs[[0, 1, columns - 1]] = f32::INFINITY;
        let (data, last) = (npy(&costs, 0).unwrap(), 2 * columns as u32 - 1);
        let expected = (0..last).map(|place| place as f32).chain([0.0]).collect();
        assert_eq!((data.values, data.forbidden), (CostValues::F32(expected), vec![last]));
        assert_refused(npy(&costs, 1), ErrorKind::Truncated, 0, "truncated");

        let mut bytes = Vec::new();
        costs.write_npy(&mut bytes).unwrap();
        bytes.push(0);
        let longer = parse_costs(&bytes[..], "c.npy", CostFormat::Table, &CostOptions::default());
        assert_refused(longer, ErrorKind::Malformed, 0, "after its last element");
    }
}

#[test]
fn a_damaged_header_is_refused_before_it_is_parsed() {
    let read = |bytes: &[u8]| parse_costs(bytes, "c.npy", CostFormat::Table, &CostOptions::default());
    assert_refused(read(b""), ErrorKind::Truncated, 0, "empty");
    assert_refused(read(b"\x93NUMPY\x01\0\x76\0{'descr'"), ErrorKind::Truncated, 0, "truncated");
    assert_refused(read(b"\x93NUMPY\x02\0\xff\xff\xff\xff{"), ErrorKind::Malformed, 0, "longer than 64 KiB");
    let nested = [b"\x93NUMPY\x01\0\x41\0".as_slice(), &[b'['; 64], b"\n"].concat();
    assert_refused(read(&nested), ErrorKind::Format, 0, "float32");
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_a_whole_matrix_or_an_error(text in "([01a#\".-]{0,2}[,,,; \n\n]){0,12}", labels: Option<[bool; 2]>) {
        let mut options = CostOptions::default();
        options.labels = labels;
        if let Ok(data) = parse_costs(text.as_bytes(), "c.txt", CostFormat::Table, &options) {
            let count = data.shape.iter().product::<usize>();
            prop_assert!(data.forbidden.iter().all(|&place| (place as usize) < count));
            prop_assert!(data.labels.iter().zip(&data.shape).all(|(labels, &side)| labels.as_ref().is_none_or(|labels| labels.len() == side)));
            prop_assert_eq!(data.values.into_reals().len(), count);
        }
    }
}
