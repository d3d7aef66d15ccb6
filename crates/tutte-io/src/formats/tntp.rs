//! TNTP road networks: lines such as `<NUMBER OF NODES> 24`, and then a link on each line, which ends in `;`.

use crate::error::{ErrorKind, Fault, Result};
use crate::line::Line;
use crate::table::Fields;
use crate::text::{Text, undecoded};
use crate::{GraphData, Ids, ReadOptions, edges};

/// A link's fields, where no line that starts with `~` names them.
const FIELDS: &str = "init_node term_node capacity length free_flow_time b power speed toll link_type";
const MOST_FIELDS: usize = 100;

fn words<'a>(line: &mut Line<'a>, options: &ReadOptions) -> Result<Vec<&'a str>> {
    let words: Vec<_> = std::iter::from_fn(|| line.word()).take(MOST_FIELDS).collect();
    line.finish()?;
    let as_text = |word| {
        str::from_utf8(word)
            .map(|word| word.trim_matches([';', '~']))
            .map_err(|_| line.place(undecoded(word, options)))
    };
    words.into_iter().map(as_text).filter(|word| word != &Ok("")).collect()
}

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> Result<GraphData> {
    let (mut nodes, mut links, mut names, mut fields) = (None, None, Vec::<String>::new(), None::<Fields>);
    while let Some(mut line) = text.content(b"")? {
        if let Some(tag) = line.tag() {
            let letters = tag.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_uppercase);
            match &letters.collect::<Vec<_>>()[..] {
                b"NUMBEROFNODES" => nodes = Some(line.vertex_count()?),
                b"NUMBEROFLINKS" => links = Some(line.edge_count()?),
                _ => {}
            }
        } else if line.starts_with(b'~') {
            names = words(&mut line, options).unwrap_or_default().into_iter().map(str::to_owned).collect();
        } else {
            let Some((nodes, links)) = nodes.zip(links) else {
                return Err(line.error(
                    ErrorKind::Format,
                    "a network starts with `<NUMBER OF NODES>` and `<NUMBER OF LINKS>`",
                ));
            };
            let mut ends = line.clone();
            ends.vertex(1, nodes).and_then(|_| ends.vertex(1, nodes))?;
            let cells = words(&mut line, options)?;
            let name = |at: usize| match FIELDS.split(' ').nth(at) {
                _ if at > 1 && names.len() == cells.len() => names[at].clone(),
                usual => usual.map_or_else(|| (at + 1).to_string(), str::to_owned),
            };
            let fields = fields.get_or_insert_with(|| Fields::new((0..cells.len()).map(name).collect()));
            line.require_room("links", fields.rows, links)?;
            if cells.len() != fields.width() {
                return Err(line.malformed(format!(
                    "the link has {} fields, but the first has {}",
                    cells.len(),
                    fields.width()
                )));
            }
            fields.push(cells, Some(line.number));
        }
    }
    let (Some(nodes), Some(links)) = (nodes, links) else {
        return Err(text.truncated("`<NUMBER OF NODES>` and `<NUMBER OF LINKS>`"));
    };
    text.require_all("links", fields.as_ref().map_or(0, |fields| fields.rows), links)?;
    let Some(fields) = fields else { return Ok(GraphData::new(Ids::range(1, nodes), false)) };
    let mut graph = edges::of_table(fields.finish(&text.name, options), None, options)?;
    let node = |vertex: usize| {
        graph.ids.number(vertex).filter(|node| (1..=nodes as u64).contains(node)).map(|node| node as u32 - 1)
    };
    let numbers: Option<Vec<u32>> = (0..graph.ids.len()).map(node).collect();
    let numbers =
        numbers.ok_or_else(|| Fault::format("the ends must be the network's nodes").at(&text.name, None))?;
    graph.edges.as_flattened_mut().iter_mut().for_each(|end| *end = numbers[*end as usize]);
    Ok(GraphData { ids: Ids::range(1, nodes), ..graph })
}
