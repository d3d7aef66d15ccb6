//! The parts of errors' messages that depend on their values.

pub(super) fn bad_weight(value: f64) -> String {
    match value {
        _ if value.is_nan() => "NaN".to_owned(),
        _ if value < 0.0 => format!("negative ({value})"),
        _ => "infinite".to_owned(),
    }
}

pub(super) fn of_signed(what: &str, value: f64) -> &'static str {
    let is_signed_edge = what.ends_with("edge") && value < 0.0 && value.is_finite();
    if is_signed_edge { "; a `SignedGraph` takes negative weights" } else { "" }
}

pub(super) fn bad_cost(value: f64) -> &'static str {
    match value {
        _ if value.is_nan() => "a cost must be a number",
        _ if value < 0.0 => "only +inf forbids a pair when minimising",
        _ => "only -inf forbids a pair when maximising, and a computed cost must be finite",
    }
}

pub(super) fn lost_by_cast(is_in_range: bool) -> &'static str {
    if is_in_range { "cannot hold exactly; `cast_rounded` takes the nearest value" } else { "cannot hold" }
}

pub(super) fn at(position: &[usize]) -> String {
    if position.is_empty() { String::new() } else { format!(" at {position:?}") }
}

pub(super) fn of_problem(problem: Option<usize>) -> String {
    problem.map(|problem| format!(" of problem {problem}")).unwrap_or_default()
}

pub(super) fn sense(is_directed: bool) -> &'static str {
    if is_directed { "directed" } else { "undirected" }
}

fn bytes(count: u64) -> String {
    match count.checked_ilog2().unwrap_or(0) {
        ..20 => format!("{count} bytes"),
        20..30 => format!("{:.1} MiB", count as f64 / f64::from(1 << 20)),
        _ => format!("{:.2} GiB", count as f64 / f64::from(1 << 30)),
    }
}

/// A size, in full if it would round to the same as the `other` in its message.
pub(super) fn bytes_beside(count: u64, other: u64) -> String {
    if bytes(count) == bytes(other) { format!("{count} bytes") } else { bytes(count) }
}

pub(super) fn of_default(is_default: bool) -> &'static str {
    if is_default { "; unless you set one, it is half of the free memory" } else { "" }
}

pub(super) fn free(available: u64, needed: u64) -> String {
    if available == 0 {
        "no more can be had".to_owned()
    } else {
        bytes_beside(available, needed) + " is free"
    }
}
