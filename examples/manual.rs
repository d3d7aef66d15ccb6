//! Runs the programs in the README and the manual as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../", $path))]
            mod $name {}
        )*

        #[test]
        fn every_page_with_a_program_is_listed() {
            for page in std::fs::read_dir("../docs").unwrap().map(|entry| entry.unwrap().path()) {
                let is_listed = [$($path),*].iter().any(|path| page.ends_with(path));
                assert!(is_listed || !std::fs::read_to_string(&page).unwrap().contains("```rust"), "{page:?}");
            }
        }
    };
}

pages! {
    readme: "README.md",
    assignment: "docs/assignment.md",
    sparse_assignment: "docs/sparse-assignment.md",
    best_assignments: "docs/best-assignments.md",
    burn: "docs/burn.md",
    centrality: "docs/centrality.md",
    communities: "docs/communities.md",
    distances: "docs/distances.md",
    graphs: "docs/graphs.md",
    joins: "docs/joins.md",
    knapsack: "docs/knapsack.md",
    local_pagerank: "docs/local-pagerank.md",
    matching: "docs/matching.md",
    multi_assignment: "docs/multi-assignment.md",
    pagerank: "docs/pagerank.md",
    queues: "docs/queues.md",
    routes: "docs/routes.md",
    several_machines: "docs/several-machines.md",
    structure: "docs/structure.md",
    tensors: "docs/tensors.md",
    transport: "docs/transport.md",
}
