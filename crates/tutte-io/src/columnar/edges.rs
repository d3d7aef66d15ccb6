//! Edge lists in Parquet. Each cell means what its text would in a CSV file.

use std::io::Read;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_cast::display::{ArrayFormatter, FormatOptions};

use super::{File, textual, type_name};
use crate::error::{ErrorKind, Fault, shown};
use crate::ids::{Id, Listed};
use crate::table::names::{self, SOURCE, TARGET, WEIGHT, named};
use crate::table::{Cell, listing};
use crate::{GraphData, Ids, Labelling, MAX_EDGES, ReadOptions, number};

/// The columns of the source, the target, the weight and the label.
fn choose(names: &[String], options: &ReadOptions) -> Result<[Option<usize>; 4], Fault> {
    let header: Vec<Cell<'_>> = names.iter().map(|name| name.as_bytes().into()).collect();
    let ambiguous = |cause: String| Fault(ErrorKind::Ambiguous, cause);
    let only = |columns: &[usize], role, remedy| names::only(&header, columns, role, remedy);
    let label = options.label_column.as_ref().map(|name| names::chosen(names, true, name)).transpose()?;
    let is_in_order = named(&header, SOURCE).iter().all(|&at| at == 0)
        && named(&header, TARGET).iter().all(|&at| at == 1)
        && named(&header, WEIGHT).iter().all(|&at| at > 1);
    let (ends, weights) = match names::ends(&header) {
        Some([sources, targets]) => (
            [only(&sources, "source", "rename one")?, only(&targets, "target", "rename one")?],
            named(&header, WEIGHT),
        ),
        None if is_in_order && (2..=3).contains(&names.len()) => {
            ([Some(0), Some(1)], (2..names.len()).filter(|&at| Some(at) != label).collect())
        }
        None => {
            let columns = listing(&header);
            return Err(ambiguous(format!(
                "the columns are {columns}; call an edge's ends source and target"
            )));
        }
    };
    let weight = match &options.weight_column {
        _ if options.unweighted => None,
        Some(name) => Some(names::chosen(names, true, name)?),
        None => only(&weights, "weight", "choose with --weight")?,
    };
    Ok([ends[0], ends[1], weight, label])
}

pub(crate) fn read(input: impl Read, options: &ReadOptions) -> Result<GraphData, Fault> {
    if options.header.is_some() || options.delimiter.is_some() || options.decimal_mark.is_some() {
        return Err(Fault(ErrorKind::Format, "options about text do not apply to `parquet`".to_owned()));
    }
    let file = File::new(input, MAX_EDGES)?;
    let fields = file.schema().fields();
    // pandas stores its rows' numbers in the last columns.
    let names = fields.iter().map(|field| field.name().clone());
    let names: Vec<String> = names.take_while(|name| !name.starts_with("__index_level_")).collect();
    let roles = choose(&names, options)?;
    let mut used: Vec<usize> = roles.into_iter().flatten().collect();
    used.sort_unstable();
    used.dedup();
    if let Some(nested) =
        used.iter().map(|&column| &fields[column]).find(|field| field.data_type().is_nested())
    {
        let (name, stored) = (shown(nested.name().as_bytes()), type_name(nested.data_type()));
        return Err(Fault::malformed(format!("the column {name} is {stored}")));
    }

    let (mut graph, mut listed) = (GraphData::new(Ids::range(0, 0), roles[2].is_some()), Listed::default());
    graph.edge_labels = roles[3].map(|_| Labelling::default());
    let mut texts: [String; 4] = Default::default();
    file.each_batch(used.clone(), |batch| {
        let unreadable = |error: arrow_schema::ArrowError| Fault::malformed(error.to_string());
        let values: Vec<_> = used
            .iter()
            .zip(batch.columns())
            .map(|(&column, values)| textual(&fields[column], values))
            .collect();
        let mut columns = Vec::new();
        for (role, column) in roles.into_iter().enumerate().filter_map(|(role, column)| Some((role, column?)))
        {
            let values = &values[used.partition_point(|&earlier| earlier < column)];
            if values.as_binary_opt::<i64>().is_some() {
                return Err(Fault::malformed(format!(
                    "the column {} is not UTF-8 text",
                    shown(names[column].as_bytes())
                )));
            }
            let cells = ArrayFormatter::try_new(values, &FormatOptions::default()).map_err(unreadable)?;
            columns.push((role, values.data_type().is_floating() && role != 2, cells));
        }
        (0..batch.num_rows()).try_for_each(|row| {
            let edge = graph.edges.len() + 1;
            let read = columns.iter().try_for_each(|(role, is_float_id, cells)| {
                texts[*role].clear();
                cells.value(row).write(&mut texts[*role]).map_err(unreadable)?;
                if *is_float_id { as_id(&mut texts[*role]) } else { Ok(()) }
            });
            let added = read.and_then(|()| add(&mut graph, &mut listed, &texts));
            added.map_err(|Fault(kind, cause)| Fault(kind, format!("in row {edge}, {cause}")))
        })
    })?;
    if graph.edges.is_empty() && !options.allow_empty {
        return Err(Fault(ErrorKind::Truncated, "the file has no edges".to_owned()));
    }
    let unused =
        (0..names.len()).find(|column| !used.contains(column) && fields[*column].data_type().is_numeric());
    if let Some(column) = unused.filter(|_| roles[2].is_none() && !options.unweighted) {
        let name = shown(names[column].as_bytes());
        graph.notes.push(format!("the column {name} is not used; --weight would make it the weights"));
    }
    if let Some(name) = roles[2].map(|column| names[column].as_bytes())
        && options.weight_column.is_none()
        && named(&[name.into()], WEIGHT).is_empty()
    {
        graph.notes.push(format!(
            "the column {} was taken for the weights; --unweighted would leave it out",
            shown(name)
        ));
    }
    graph.ids = listed.into();
    Ok(graph)
}

/// Data frames turn whole ids into floats.
fn as_id(float: &mut String) -> Result<(), Fault> {
    if float.contains(char::is_alphabetic) {
        return Err(Fault::malformed(format!(
            "the float {float} cannot be an id; store ids as integers or text"
        )));
    }
    float.truncate(float.strip_suffix(".0").unwrap_or(float).len());
    Ok(())
}

fn add(
    graph: &mut GraphData,
    listed: &mut Listed,
    [from, to, weight, label]: &[String; 4],
) -> Result<(), Fault> {
    let mut vertex = |cell: &str| {
        let id = Id::of_cell(cell.as_bytes())?;
        listed.find(id).map_or_else(|| listed.add(id), Ok)
    };
    let edge = [vertex(from)?, vertex(to)?];
    let weight = graph.weights.as_ref().map(|_| number::weight(weight.as_bytes())).transpose()?;
    graph.edge_labels.as_mut().map(|labels| labels.push(label.as_bytes())).transpose()?;
    graph.push(edge, weight)
}
