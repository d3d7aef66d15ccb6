//! The pattern: from a name, from edges on the command line, or from a file.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tutte::Pattern;
use tutte_io::{
    Format, GraphData, Labelling, ReadOptions, TableFormat, parse_inline, read_graph, read_labels,
};

use super::Arguments;
use crate::table_flags::FormatName;
use crate::terminal::Terminal;

const NAMES: &str = "triangle, diamond, house, clique:K, cycle:K, path:K or star:K";

/// The pattern.
pub struct Sought {
    pub pattern: Pattern,
    /// What its vertices are called.
    pub names: Vec<String>,
    pub labels: Option<Labelling>,
    pub edge_labels: Option<Labelling>,
    pub is_file: bool,
}

impl Sought {
    pub fn read(arguments: &Arguments, terminal: &Terminal) -> Result<Self> {
        let (text, path) = (arguments.pattern.trim(), Path::new(&arguments.pattern));
        let in_flag = || format!("--pattern {text}");
        let named = named(text).with_context(in_flag)?;
        // A name with an extension or a folder is a file even if there is none, so that the message says so.
        let is_like_a_file = path.extension().is_some() || text.contains('/');
        let is_drawn = text.contains(['>', '<', ':', ',', '[']);
        let is_file = named.is_none() && (text == "-" || path.exists() || (is_like_a_file && !is_drawn));
        let asks_for_file =
            arguments.pattern_flags.format.is_some() || arguments.pattern_flags.header.is_some();
        ensure!(
            is_file || !asks_for_file,
            "--pattern-format and --pattern-header are for a pattern in a file"
        );
        let mut data = match named {
            // Through the same reader as the others, so that --pattern-labels can name its vertices.
            Some(pattern) => parse_inline(&spelled(&pattern), "--pattern")?,
            None if is_file => read_file(arguments, path)?,
            None => inline(text)?,
        };
        data.notes.iter().for_each(|note| terminal.warn(&format!("{text}: {note}")));
        let mut listed = HashSet::new();
        let label = |edge: usize| data.edge_labels.as_ref().map(|labels| labels.labels()[edge]);
        if let Some((_, edge)) =
            data.edges.iter().enumerate().find(|&(at, edge)| !listed.insert((edge, label(at))))
        {
            let [from, to] = edge.map(|vertex| data.ids.name(vertex as usize));
            bail!(
                "{}: the edge from `{from}` to `{to}` is listed twice, but parallel edges count as one; list it once",
                in_flag()
            );
        }
        // A file is read as it lists its edges, so that one that is listed both ways is not taken for two.
        let build = if data.directed && !(is_file && arguments.input.undirected) {
            Pattern::directed
        } else {
            Pattern::undirected
        };
        let mut pattern = build(data.ids.len(), &data.edges).with_context(in_flag)?;
        if let Some(path) = &arguments.pattern_labels {
            ensure!(data.labels.is_none(), "--pattern-labels: the pattern has vertex labels of its own");
            let options = arguments.pattern_label_flags.over(arguments.input.table.shared());
            data.labels = Some(terminal.read(path, |path| read_labels(path, &data.ids, &options))?);
        }
        if let Some(labels) = &data.labels {
            pattern = pattern.vertex_labels(numbers(labels))?;
        }
        if let Some(labels) = &data.edge_labels {
            pattern = pattern.edge_labels(numbers(labels)).with_context(in_flag)?;
        }
        let names: Vec<_> = (0..data.ids.len()).map(|vertex| data.ids.name(vertex)).collect();
        let is_twin = |name: &&String| {
            !is_file && **name != name.to_lowercase() && names.contains(&name.to_lowercase())
        };
        if let Some(name) = names.iter().find(is_twin) {
            bail!(
                "{}: `{name}` and `{}` differ only in case; spell one vertex alike, or rename one of two",
                in_flag(),
                name.to_lowercase()
            );
        }
        ensure!(!(is_file && names.is_empty()), "{}: the file has no vertices", in_flag());
        Ok(Self { pattern, names, labels: data.labels, edge_labels: data.edge_labels, is_file })
    }
}

fn numbers(labelling: &Labelling) -> impl Iterator<Item = Option<u32>> {
    labelling.labels().iter().map(|&label| (label != Labelling::NONE).then_some(label))
}

/// A named pattern as text. Its vertices are 1, 2 and so on.
fn spelled(pattern: &Pattern) -> String {
    let vertices = (1..=pattern.vertex_count()).map(|vertex| format!("{vertex},"));
    vertices.chain(pattern.edges().iter().map(|[from, to]| format!("{}-{},", from + 1, to + 1))).collect()
}

fn named(text: &str) -> Result<Option<Pattern>> {
    let text = text.to_lowercase();
    let (name, size) = text.split_once(':').unwrap_or((&text, ""));
    let family = match (name.trim(), size) {
        ("triangle", "") => return Ok(Some(Pattern::triangle())),
        ("diamond", "") => return Ok(Some(Pattern::diamond())),
        ("house", "") => return Ok(Some(Pattern::house())),
        _ if size.contains(['>', '<', ',']) => return Ok(None),
        ("clique", _) => Pattern::clique,
        ("cycle", _) => Pattern::cycle,
        ("path", _) => Pattern::path,
        ("star", _) => Pattern::star,
        _ => return Ok(None),
    };
    let Ok(size) = size.trim().parse() else {
        bail!("give its number of vertices, as in {name}:4");
    };
    Ok(Some(family(size)?))
}

fn inline(text: &str) -> Result<GraphData> {
    // `4-cycle` would be an edge, and a misspelt name a vertex.
    let is_family = |word: &str| {
        NAMES.split([' ', ',', ':']).any(|name| name.len() > 2 && word.eq_ignore_ascii_case(name))
    };
    let words: Vec<_> = text.split('-').collect();
    let is_misnamed = match words[..] {
        [word] if word.is_empty() || word.contains([',', ';']) => false,
        [word] => {
            word.split_once(':').is_none_or(|(name, size)| name.len() > 3 && size.parse::<u32>().is_ok())
        }
        [first, second] => is_family(first) || is_family(second),
        _ => false,
    };
    ensure!(
        !is_misnamed,
        "--pattern {text}: there is no such file or name; use {NAMES}, or edges such as 'a->b,b->c' in quotes"
    );
    Ok(parse_inline(text, "--pattern")?)
}

fn read_file(arguments: &Arguments, path: &Path) -> Result<GraphData> {
    let Arguments { input, pattern_flags, .. } = arguments;
    let mut options = ReadOptions::default();
    (options.unweighted, options.refuses_unused_text) = (true, true);
    options.table = pattern_flags.over(input.table.shared());
    // The graph's --format is for the graph, and for a pattern whose name says no more than the graph's does.
    let (own, said) = (Format::of_path(path), |path| (Format::of_path(path), TableFormat::of_path(path)));
    // Labelled graphs go by METIS's extension too.
    let is_labelled =
        own == Some(Format::Metis) && matches!(input.format, Some(FormatName::Own(Format::Labelled)));
    let is_alike = own.is_none() || is_labelled || said(path) == said(&input.graph);
    let format = FormatName::apply(pattern_flags.format.or(input.format.filter(|_| is_alike)), &mut options);
    if options.format.is_some() || format.or(own).is_some_and(Format::has_columns) {
        options.label_column.clone_from(&arguments.edge_labels);
    }
    let data = read_graph(path, format, &options)?;
    let is_drawn =
        |name: &String| name.contains("->") || name.contains("<-") || name.chars().all(|c| c == '-');
    if let Some(name) = (0..data.ids.len()).map(|vertex| data.ids.name(vertex)).find(is_drawn) {
        bail!(
            "{}: `{name}` is no vertex; a file has `from to` on each line, and drawn edges go in --pattern itself",
            path.display()
        );
    }

    Ok(data)
}
