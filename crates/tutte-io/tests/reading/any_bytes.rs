//! Gives any bytes to a reader, and asserts that what it returns is sound. The fuzzer shares this file.

use std::path::Path;

use tutte_io::*;

/// Reads the bytes, which are also in the file. The last argument's bits choose options.
pub type Reader = fn(&[u8], &Path, u8) -> Result<()>;

fn mark(bits: u8) -> Option<DecimalMark> {
    [None, None, Some(DecimalMark::Point), Some(DecimalMark::Comma)][usize::from(bits & 3)]
}

fn sound_graph(graph: GraphData) {
    assert!(graph.edges.as_flattened().iter().all(|&end| (end as usize) < graph.ids.len()));
    assert!(graph.labels.is_none_or(|labels| labels.labels().len() == graph.ids.len()));
    assert!(graph.edge_labels.is_none_or(|labels| labels.labels().len() == graph.edges.len()));
    if let Some(weights) = graph.weights.map(Weights::into_reals) {
        assert!(
            weights.len() == graph.edges.len()
                && weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight))
        );
    }
}

fn table_options(bits: u8) -> TableOptions {
    let mut options = TableOptions::default();
    (options.decimal_mark, options.header) = (mark(bits), (bits & 16 != 0).then_some(bits & 32 != 0));
    options
}

/// `name` has the extension of a table's format.
fn graph(bytes: &[u8], name: &str, format: Format, bits: u8) -> Result<()> {
    let mut options = ReadOptions::default();
    (options.undirected, options.unweighted) = (bits & 4 != 0, bits & 8 != 0);
    options.infinite = if bits & 128 == 0 { Infinite::NoEdge } else { Infinite::Refused };
    if format.has_columns() {
        (options.table, options.label_column) =
            (table_options(bits), (bits & 64 != 0).then(|| "3".to_owned()));
    }
    parse_graph(bytes, name, format, &options).map(sound_graph)
}

fn costs(bytes: &[u8], name: &str, format: CostFormat, bits: u8) -> Result<()> {
    let mut options = CostOptions::default();
    if format == CostFormat::Table {
        (options.decimal_mark, options.totals) = (mark(bits), (bits & 32 != 0).then_some(bits & 64 != 0));
        options.labels = (bits & 4 != 0).then_some([bits & 8 != 0, bits & 16 != 0]);
    }
    let CostData { shape, pairs, values, forbidden, labels, .. } =
        parse_costs(bytes, name, format, &options)?;
    let values = values.into_reals();
    let is_within = |pair: &[u32; 2]| (pair[0] as usize) < shape[0] && (pair[1] as usize) < shape[1];
    assert!(pairs.iter().all(|pairs| pairs.is_sorted_by(|a, b| a < b) && pairs.iter().all(is_within)));
    assert!(
        values.len() == pairs.map_or_else(|| shape.iter().product(), |pairs| pairs.len())
            && values.iter().all(|cost| cost.is_finite())
    );
    assert!(forbidden.is_sorted() && forbidden.iter().all(|&place| (place as usize) < values.len()));
    assert!(
        labels
            .iter()
            .zip(shape)
            .all(|(labels, side)| labels.as_ref().is_none_or(|labels| labels.len() == side))
    );
    Ok(())
}

fn sets(bytes: &[u8], name: &str, format: SetFormat, bits: u8) -> Result<()> {
    let mut options = SetOptions::default();
    (options.points, options.table) = (format == SetFormat::Table && bits & 4 != 0, table_options(bits));
    options.coordinate_columns.extend((bits & 8 != 0).then(|| "rest".to_owned()));
    let data = parse_sets(bytes, name, format, &options)?;
    assert_eq!(data.values.into_reals().len(), data.shape.iter().product::<usize>());
    assert!(
        data.sets
            .is_none_or(|sets| sets.len() == data.shape[0] && sets.iter().all(|set| set.1 <= data.shape[1]))
    );
    Ok(())
}

fn items(bytes: &[u8], format: ItemFormat, bits: u8) -> Result<()> {
    let mut options = ItemOptions::default();
    options.table = table_options(bits);
    options.totals = (bits & 4 != 0).then_some(bits & 8 != 0);
    let ItemData { profits, weights, quantities, names, lines, .. } =
        parse_items(bytes, "input", format, &options)?;
    assert!([profits.units.len(), weights.units.len()] == [lines.len(); 2]);
    assert!(
        (format == ItemFormat::Numbers || weights.units.iter().all(|&weight| weight >= 0))
            && quantities.is_none_or(|all| all.len() == lines.len() && all.iter().all(|&count| count >= 0))
            && names.is_none_or(|names| names.len() == lines.len())
    );
    Ok(())
}

fn table(bytes: &[u8], format: TableFormat, bits: u8) -> Result<()> {
    let mut options = TableOptions::default();
    (options.header, options.literal_quotes) = ((bits & 1 != 0).then_some(false), bits & 2 != 0);
    (options.keep_empty_rows, options.null) =
        ((bits & 4 != 0).then_some(true), (bits & 16 != 0).then(|| "1".to_owned()));
    let table = parse_table(bytes, "input", format, &options)?;
    let keys = key_words([&table; 2], &[[0, table.names().len().saturating_sub(1)]], bits & 8 != 0)?;
    assert!(keys.iter().flat_map(|side| &side.columns).all(|words| words.len() == table.rows()));
    let mut writer =
        JoinedWriter::csv(std::io::sink(), JoinedColumns::new(&table, Some(&table), &[[0, 0]])?, "").unwrap();
    // A damaged file may have a cell that cannot be printed.
    let _ = writer.write(&[0], &[1]);
    Ok(())
}

fn ids() -> Ids {
    parse_inline("0-1-a-é", "ids").unwrap().ids
}

/// Reads vertices of a map or of a graph, each of which has four.
fn vertices(bits: u8, read: impl Fn(Places<'_>) -> Result<Vec<u32>>) -> Result<()> {
    let (map, ids) = (Map::new(2, vec![true; 4]).unwrap(), ids());
    let found = read(if bits & 1 != 0 { Places::Map(&map) } else { Places::Graph(&ids) })?;
    assert!(found.iter().all(|&vertex| vertex < 4));
    Ok(())
}

/// A 2 × 2 array of bytes.
const NPY: &[u8] =
    b"\x93NUMPY\x01\x00\x3c\x00{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2), }\n\x01\x02\x03\x04";
const PARQUET: &[u8] = include_bytes!("files/edges.parquet");
const ARROW: &[u8] = include_bytes!("files/edges.feather");
const XLSX: &[u8] = include_bytes!("files/edges.xlsx");

/// Each reader, and a file that it accepts.
pub const READERS: &[(Reader, &[u8])] = &[
    (|bytes, _, bits| graph(bytes, "g.arrow", Format::Edges, bits), ARROW),
    (|bytes, _, bits| graph(bytes, "g.xlsx", Format::Edges, bits), XLSX),
    (|bytes, _, bits| graph(bytes, "g.npz", Format::Edges, bits), include_bytes!("files/csr.npz")),
    (|bytes, _, bits| graph(bytes, "g.npy", Format::Edges, bits), include_bytes!("files/edges.npy")),
    (|bytes, _, bits| graph(bytes, "g.arrow", Format::Edges, bits), include_bytes!("files/stored-1.arrow")),
    (|bytes, _, bits| graph(bytes, "g.parquet", Format::Edges, bits), include_bytes!("files/stored-1.parquet")),
    (|bytes, _, bits| graph(bytes, "input", Format::Edges, bits), b"a b {'weight': 1.5, 'x': [1, 2]}\nb c {'weight': 2}\n"),
    (|bytes, _, bits| graph(bytes, "input", Format::Edges, bits), b",u,v,cost,reverse_cost\n0,1,2,3,-1\n1,2,3.0,4,5\n"),
    (|bytes, _, bits| graph(bytes, "input", Format::Edges, bits), b"from;to;type;oneway\n#a;b;Directed;yes\nb;1;Undirected;no\n1;b;;no\n"),
    (
        |bytes, _, bits| graph(bytes, "input", Format::GraphMl, bits),
        b"<graphml><key id='w' attr.name='weight'><default>1</default></key><graph edgedefault='directed'><node id='a'/><node id='b'/>\
          <edge source='a' target='b'><data key='w'>2</data></edge></graph></graphml>",
    ),
    (|bytes, _, bits| graph(bytes, "input", Format::Tntp, bits), b"<NUMBER OF NODES> 3\n<NUMBER OF LINKS> 2\n~ a b length ;\n1 2 3 ;\n2 3 1.5 ;\n"),
    (|bytes, _, bits| costs(bytes, "c.parquet", CostFormat::Table, bits), include_bytes!("files/costs.parquet")),
    (|bytes, _, bits| table(bytes, TableFormat::Arrow, bits), include_bytes!("files/stored-1.arrow")),
    (|bytes, _, bits| graph(bytes, "input", Format::Edges, bits), b"from,to,cost\na,\"b\",1.5\n1,2,3\n"),
    (
        |bytes, _, bits| graph(bytes, "input", Format::Edges, bits),
        b"# a\n1 2 3\n2 10 4\n3 1 5\n10 3 6\n1 3 7\n2 2 8\n3 2 9\n",
    ),
    (|bytes, _, bits| graph(bytes, "g.parquet", Format::Edges, bits), PARQUET),
    (
        |bytes, _, bits| graph(bytes, "input", Format::MatrixMarket, bits),
        b"%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1\n3 3 2\n",
    ),
    (|bytes, _, bits| graph(bytes, "input", Format::Dimacs, bits), b"p sp 3 2\na 1 2 3\na 2 3 1\n"),
    (|bytes, _, bits| graph(bytes, "input", Format::Metis, bits), b"3 1 11\n1 2 5\n1 1 5\n1\n"),
    (|bytes, _, bits| graph(bytes, "input", Format::Labelled, bits), b"t 2 1\nv 0 1 1\nv 1 2 1\ne 0 1 3\n"),
    (|bytes, _, bits| graph(bytes, "input", Format::Lad, bits), b"3\n1 1\n2 0 2\n0\n"),
    (|bytes, _, bits| graph(bytes, "input", Format::Map, bits), b"type octile\nheight 2\nwidth 3\nmap\n..@\n...\n"),
    (
        |bytes, _, _| parse_inline(&String::from_utf8_lossy(bytes), "input").map(sound_graph),
        b"a:x-[w]->b<->\"c d\", c",
    ),
    (|bytes, _, bits| costs(bytes, "input", CostFormat::Table, bits), b"Title\n;x;y\na;1,5;\nb;inf;3\n"),
    (|bytes, _, bits| costs(bytes, "input", CostFormat::Table, bits), b"5,2,9\n7,1,4\n"),
    (|bytes, _, bits| costs(bytes, "input", CostFormat::OrLibrary, bits), b"2\n1 2 3\n4\n"),
    (|bytes, _, bits| costs(bytes, "input", CostFormat::MatrixMarket, bits), b"%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 0.5\n3 3 -1\n"),
    (|bytes, _, bits| costs(bytes, "input", CostFormat::MatrixMarket, bits), b"%%MatrixMarket matrix array integer general\n1 2\n4\n5\n"),
    (|bytes, _, bits| costs(bytes, "input", CostFormat::Table, bits), b"worker,task,cost\na,1,2\nb,1,3\nb,2,inf\n"),
    (|bytes, _, bits| items(bytes, ItemFormat::Table, bits), b"profit,weight,qty\n1,2,3\n4,0.5,inf\n"),
    (|bytes, _, bits| costs(bytes, "c.npy", CostFormat::Table, bits), NPY),
    (|bytes, _, bits| sets(bytes, "input", SetFormat::Table, bits), b"set,id,x,y\n1,a,0.5,2\n2,b,1,3\n2,c,4,4\n"),
    (|bytes, _, bits| sets(bytes, "input", SetFormat::Pairwise, bits), b"3 1\n4 5\n6\n"),
    (|bytes, _, bits| sets(bytes, "s.npy", SetFormat::Table, bits), NPY),
    (|bytes, _, bits| items(bytes, ItemFormat::Table, bits), b"name,profit,weight\na,-1.5,2e1\nb,3,4\n"),
    (|bytes, _, bits| items(bytes, ItemFormat::Numbers, bits), b"12.50\n7\n"),
    (|bytes, _, bits| items(bytes, ItemFormat::Pisinger, bits), b"2 9\n1 2\n3 4\n0 1\n"),
    (|bytes, _, bits| items(bytes, ItemFormat::Jooken, bits), b"2\n0 1 2\n1 3 4\n9\n"),
    (|bytes, _, bits| table(bytes, TableFormat::Csv, bits), b"key,b\n1,\"x\ny\"\n,\n2, a\n"),
    (|bytes, _, bits| table(bytes, TableFormat::Parquet, bits), PARQUET),
    (
        |_, path, bits| vertices(bits, |places| read_vertices(path, places, &Default::default()).map(|noted| noted.data)),
        b"id\n0\na\n",
    ),
    (
        |_, path, bits| vertices(bits, |places| Ok(read_pairs(path, places, &Default::default())?.data.concat())),
        b"from to\n0 1\na 0\n",
    ),
    (
        |_, path, bits| vertices(!bits, |places| Ok(read_pairs(path, places, &Default::default())?.data.concat())),
        b"version 1\n0 m 2 2 0 0 1 1 1.4\n",
    ),
    (
        |_, path, _| {
            read_labels(path, &ids(), &Default::default()).map(|noted| noted.data).map(|found| assert_eq!(found.labels().len(), 4))
        },
        b"id,label\na,x\n0,y\n",
    ),
    (
        |_, path, _| {
            read_coordinates(path, &ids(), &Default::default())
                .map(|noted| noted.data)
                .map(|found| assert_eq!(found.points.len(), 4))
        },
        b"id x y\n0 1 2\n1 2 3\na 0.5 1\n\xc3\xa9 3 3\n",
    ),
    (
        |_, path, _| read_coordinates(path, &ids(), &Default::default()).map(|noted| noted.data).map(drop),
        b"p aux sp co 4\nv 0 1 2\nv 1 2 3\nv a 5 1\nv \xc3\xa9 3 3\n",
    ),
    (
        |_, path, bits| {
            read_seeds(path, &ids(), &table_options(bits))
                .map(|noted| noted.data)
                .map(|found| assert!(found.seeds.iter().all(|seed| seed.0 < 4 && seed.1 >= 0.0)))
        },
        b"set,vertex,weight\nx,a,0.5\ny,1,2\n",
    ),
    (
        |_, path, bits| {
            let listed = &b"row,column,cost\na,x,1\n7,x,2\n"[..];
            let mut costs = parse_costs(listed, "c.csv", CostFormat::Table, &CostOptions::default())?;
            let amounts = read_supply(path, &mut costs, &table_options(bits))?.data.into_reals();
            assert!(amounts.len() == costs.shape[0] && amounts.iter().all(|&amount| amount >= 0.0));
            Ok(())
        },
        b"name,supply\n7,0.5\nb,inf\na,2\n",
    ),
];

/// Whether the reader accepts the bytes. If not, its error must be at a line that they have.
pub fn accepts(reader: Reader, bytes: &[u8], bits: u8) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let Err(error) = reader(bytes, file.path(), bits) else { return true };
    assert!(
        error.line.unwrap_or(0) as usize <= bytes.split(|byte| b"\r\n".contains(byte)).count(),
        "{error}"
    );
    false
}
