//! The pattern: from a name, from edges on the command line, or from a file.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tutte::Pattern;
use tutte_io::{Format, GraphData, Labelling, ReadOptions, parse_inline, read_graph, read_labels};

use super::Arguments;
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
        let asks_for_file = arguments.pattern_format.is_some() || arguments.pattern_header.is_some();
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
        let build = if data.directed { Pattern::directed } else { Pattern::undirected };
        let mut pattern = build(data.ids.len(), &data.edges).with_context(in_flag)?;
        if let Some(path) = &arguments.pattern_labels {
            ensure!(data.labels.is_none(), "--pattern-labels: the pattern has vertex labels of its own");
            data.labels = Some(terminal.read(path, |path| read_labels(path, &data.ids))?);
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
            terminal
                .warn(&format!("in the pattern, `{name}` and `{}` are two vertices", name.to_lowercase()));
        } else if names.is_empty() {
            terminal.warn("the pattern is empty");
        }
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
    let format = arguments.pattern_format.or(arguments.input.format);
    let mut options = ReadOptions::default();
    (options.undirected, options.unweighted, options.allow_empty) = (arguments.input.undirected, true, true);
    options.header = arguments.pattern_header;
    if !format.or(Format::of_path(path).ok()).is_some_and(Format::has_columns) {
        return Ok(read_graph(path, format, &options)?);
    }
    options.label_column.clone_from(&arguments.edge_labels);
    let mut data = read_graph(path, format, &options)?;
    let is_drawn =
        |name: &String| name.contains("->") || name.contains("<-") || name.chars().all(|c| c == '-');
    if let Some(name) = (0..data.ids.len()).map(|vertex| data.ids.name(vertex)).find(is_drawn) {
        bail!(
            "{}: `{name}` is no vertex; a file has `from to` on each line, and drawn edges go in --pattern itself",
            path.display()
        );
    }
    if arguments.input.header() == Some(true) && arguments.pattern_header.is_none() {
        data.notes.push("--header is for the graph; say --pattern-header yes or no".to_owned());
    }
    let has_labels = |options: &ReadOptions| {
        read_graph(path, format, options).is_ok_and(|data| data.edge_labels.is_some())
    };
    if options.label_column.replace("3".to_owned()).is_none() && path.is_file() && has_labels(&options) {
        data.notes.push("its third column is not used; --edge-labels names a column of labels".to_owned());
    }
    Ok(data)
}
