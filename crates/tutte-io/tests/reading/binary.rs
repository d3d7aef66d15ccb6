//! Binary tables as pandas, SciPy, NumPy and openpyxl write them.

use tutte_io::ErrorKind::{Ambiguous, Malformed};
use tutte_io::*;

use crate::places::from_file;
use crate::{assert_refused, fixture, options, shown, some};

const ROADS: &str = "Bern>Zürich:4 Zürich>Genf:2.5";

fn graph(name: &str) -> Result<GraphData> {
    read_graph(&fixture(name), None, &Default::default())
}

#[test]
fn every_format_of_tables_gives_the_same_graph() {
    for name in ["edges.feather", "edges.xlsx", "filtered.parquet"] {
        assert_eq!(shown(graph(name)), ROADS, "{name}");
    }
    assert_eq!(shown(graph("edges.npy")), "10>20:4 20>30:0.5 30>10:1");
    assert_eq!(shown(graph("columns.npz")), "0>1 1>2 2>3 3>0");
}

#[test]
fn the_number_cells_of_a_workbook_keep_their_values_whatever_mark_its_text_has() {
    let mixed = |column, mark| {
        let options = options(|o| (o.weight_column, o.table.decimal_mark) = (some(column), mark));
        read_graph(&fixture("mixed.xlsx"), None, &options)
    };
    assert_refused(mixed("weight", None), Ambiguous, 2, "`1.125` stands beside text with another");
    assert_refused(mixed("load", None), Ambiguous, 3, "`1,200` may have decimals");
    assert_eq!(shown(mixed("weight", Some(DecimalMark::Comma))), "a>b:1.125 b>c:2.5");
    assert_eq!(shown(mixed("load", Some(DecimalMark::Comma))), "a>b:1.5 b>c:1.2");
    assert_eq!(shown(mixed("load", Some(DecimalMark::Point))), "a>b:1.5 b>c:1200");

    let reals = crate::tables::typed(arrow_array::Float64Array::from(vec![1125.0, 2.5, 1.125]));
    let joined = |mark| {
        let sheet = read_table(&fixture("mixed.xlsx"), None, &options(|o| o.decimal_mark = mark).table)?;
        key_words([&sheet, &reals], &[[2, 0]], false).map(|words| words.map(|side| side.columns[0].clone()))
    };
    assert_refused(joined(None), Ambiguous, 2, "`1.125` stands beside text with another");
    let [left, right] = joined(Some(DecimalMark::Comma)).unwrap();
    assert!(left == [right[2], right[1]] && !left.contains(&right[0]));
}

#[test]
fn an_arrow_stream_is_read_as_its_file_is() {
    let reader =
        arrow_ipc::reader::FileReader::try_new(std::fs::File::open(fixture("edges.feather")).unwrap(), None)
            .unwrap();
    let mut writer = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &reader.schema()).unwrap();
    reader.for_each(|batch| writer.write(&batch.unwrap()).unwrap());
    let bytes = writer.into_inner().unwrap();
    assert_eq!(shown(parse_graph(&bytes[..], "g.arrows", Format::Edges, &Default::default())), ROADS);
}

#[test]
fn a_sparse_matrix_keeps_its_zeros_and_its_lone_vertices() {
    for (name, edges) in [("csr.npz", "0>1:4 2>0:0"), ("coo.npz", "0>1:4 2>0:0"), ("csc.npz", "2>0:0 0>1:4")]
    {
        assert_eq!((shown(graph(name)), graph(name).unwrap().ids.len()), (edges.to_owned(), 4));
        let costs = read_costs(&fixture(name), None, &Default::default()).unwrap();
        assert_eq!((costs.pairs, costs.values.into_reals()), (Some(vec![[0, 1], [2, 0]]), vec![4.0, 0.0]));
    }
}

#[test]
fn an_array_that_could_be_read_two_ways_is_refused() {
    for (rows, columns) in [(2, 3), (3, 3), (5, 5)] {
        let mut bytes = Vec::new();
        ndarray_npy::WriteNpyExt::write_npy(&ndarray::Array2::<i32>::zeros((rows, columns)), &mut bytes)
            .unwrap();
        let read = |options| parse_graph(&bytes[..], "g.npy", Format::Edges, &options);
        assert_refused(read(Default::default()), Ambiguous, 0, "--source-column 1");
        assert_eq!(
            read(options(|o| (o.source_column, o.unweighted) = (some("1"), true))).unwrap().edges.len(),
            rows
        );
    }
}

#[test]
fn a_workbook_has_one_sheet_or_is_told_which() {
    assert_refused(graph("sheets.xlsx"), Ambiguous, 0, "(`About`, `Roads`); name one with --sheet");
    for sheet in ["roads", "2"] {
        assert_eq!(
            shown(read_graph(&fixture("sheets.xlsx"), None, &options(|o| o.sheet = some(sheet)))),
            ROADS
        );
    }
    assert_refused(
        read_costs(&fixture("formula.xlsx"), None, &Default::default()),
        Malformed,
        0,
        "row 2, column 2 has a formula",
    );
}

#[test]
fn the_index_of_pandas_is_labels_or_a_named_column() {
    let costs = read_costs(&fixture("costs.parquet"), None, &Default::default()).unwrap();
    assert_eq!((costs.values.into_reals(), costs.forbidden), (vec![14.0, 11.0, 12.0, 0.0], vec![3]));
    assert_eq!(costs.labels.map(|labels| labels.unwrap().join(" ")), ["101 7", "wash cook"]);
    let table = read_table(&fixture("range.parquet"), None, &Default::default()).unwrap();
    assert_eq!(
        key_words([&table; 2], &[[table.column("id").unwrap(); 2]], false).unwrap()[0].columns,
        [[5, 7, 9]]
    );
}

#[test]
fn the_advice_on_a_wrong_extension_works_when_followed() {
    for name in ["edges.feather", "edges.xlsx", "filtered.parquet", "edges.npy", "csr.npz"] {
        let bytes = std::fs::read(fixture(name)).unwrap();
        for wrong in ["g.csv", "g.parquet", "g.arrow", "g.npy", "g.mtx", "g.graphml"] {
            let read = |format| {
                from_file(wrong, &bytes, |path| read_graph(path, None, &options(|o| o.format = format)))
            };
            let Err(error) = read(None) else { continue };
            let advice = error
                .cause
                .split("say --format ")
                .nth(1)
                .unwrap_or_else(|| panic!("{name} as {wrong}: {error}"));
            assert_eq!(shown(read(advice.parse().ok())), shown(graph(name)));
        }
    }
    assert_refused(
        from_file("g.gexf", "", |path| read_graph(path, None, &Default::default())),
        ErrorKind::Format,
        0,
        ".gexf is not",
    );
}
