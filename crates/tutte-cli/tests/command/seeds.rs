//! `tutte local-pagerank`, and PageRank from a file of seeds.

use crate::{Folder, IMPORTS, assert_scores};

const RING: &str = "a b\nb c\nc a\n";

#[test]
fn local_estimates_agree_with_the_whole_ranking() {
    let folder = Folder::with(&[("imports.csv", IMPORTS), ("more.txt", "bytes\n")]);
    for seeds in ["", " --personalize database"] {
        let whole = folder.json(&format!("pagerank imports.csv{seeds}"));
        for (flag, method) in [("auto", "full"), ("walks", "walks")] {
            let call = "local-pagerank imports.csv --vertex dates --vertices more.txt --relative-error 2% --confidence 0.9999";
            let found = folder.json(&format!("{call} --method {flag} --output out.csv{seeds}"));
            assert_eq!([&found["status"], &found["method"]], ["converged", method]);
            for (own, name) in found["estimates"].as_array().unwrap().iter().zip(["dates", "bytes"]) {
                let row =
                    whole["scores"].as_array().unwrap().iter().find(|row| row["vertex"] == name).unwrap();
                let [score, low, high] =
                    [&row["score"], &own["low"], &own["high"]].map(|value| value.as_f64().unwrap());
                assert!(
                    own["vertex"] == name
                        && low - 1e-5 <= score
                        && score <= high + 1e-5
                        && high - low < 0.05 * score,
                    "{own}"
                );
            }
            assert!(folder.read("out.csv").starts_with("vertex,score,low,high\ndates,0."));
        }
    }
    let late = folder.json("local-pagerank imports.csv --vertex dates --method walks --time-limit 0");
    assert_eq!(late["status"], "time_limit");
}

#[test]
fn a_file_of_seeds_gives_a_ranking_for_each_set() {
    let folder = Folder::with(&[
        ("ring.txt", RING),
        ("sets.csv", "Weight;Vertex;Set\r\n0,5;a;one\r\n1;b;two\r\n3;c;two\r\n"),
        ("bare.txt", "one a\ntwo b\ntwo c\ntwo c\ntwo c\n"),
        ("single.txt", "b 1\nc 3\n"),
    ]);
    // At a damping of ½, a seed keeps 4/7, and passes on 2/7 and 1/7.
    let second = [("c", 14.0 / 28.0), ("a", 7.0 / 28.0), ("b", 7.0 / 28.0)];
    for file in ["sets.csv", "bare.txt"] {
        let sets =
            &folder.json(&format!("pagerank ring.txt --damping 0.5 --personalize-file {file}"))["sets"];
        assert_eq!([&sets[0]["set"], &sets[1]["set"], &sets[1]["scores"][0]["vertex"]], ["one", "two", "c"]);
        assert_scores(&sets[0], &[("a", 4.0 / 7.0), ("c", 1.0 / 7.0)]);
        assert_scores(&sets[1], &second);
    }
    assert_scores(&folder.json("pagerank ring.txt --damping 0.5 --personalize-file single.txt"), &second);
    let table =
        folder.text("pagerank ring.txt --damping 0.5 --personalize-file sets.csv --top 1 --output out.csv");
    assert!(table.starts_with("set  rank  vertex     score\none     1  a       0.5714"), "{table}");
    assert_eq!(
        folder.read("out.csv").lines().map(|line| &line[..5]).collect::<Vec<_>>(),
        ["set,v", "one,a", "two,c"]
    );
}

#[test]
fn bad_seeds_and_accuracies_are_named() {
    let folder = Folder::with(&[
        ("ring.txt", RING),
        ("numbers.txt", "1 2\n"),
        ("zero.txt", "x a 1\ny b 0\n"),
        ("unknown.txt", "a\nd\n"),
        ("extra.csv", "vertex,rating\na,5\n"),
        ("typo.txt", "1,2\n2,1\n99,2\n"),
        ("gap.txt", "a,\nb,2\nc,1\n"),
        ("two.txt", "x a\ny b\n"),
    ]);
    for (call, code, words) in [
        ("pagerank ring.txt --personalize-file zero.txt", 1, "the weights of the set `y` add up to zero"),
        ("pagerank ring.txt --personalize-file unknown.txt", 1, "line 2: there is no vertex `d`"),
        ("pagerank ring.txt --personalize-file extra.csv", 1, "--personalize-column weight=rating"),
        ("pagerank numbers.txt --personalize-file numbers.txt", 1, "`vertex weight` or `set vertex`"),
        ("pagerank numbers.txt --personalize-file typo.txt", 1, "`vertex weight` or `set vertex`"),
        (
            "pagerank ring.txt --personalize-file gap.txt",
            1,
            "line 1: `a` could be a title or a row that lacks cells",
        ),
        ("local-pagerank ring.txt --vertex d", 1, "there is no vertex `d`"),
        ("local-pagerank ring.txt --vertex a --personalize-file two.txt", 1, "one set of seeds"),
        ("local-pagerank ring.txt --vertex a --relative-error 1", 2, "above 0 and below 1"),
        ("local-pagerank ring.txt --vertex a --confidence 95", 2, "--confidence"),
    ] {
        folder.assert_fails(call, code, words);
    }
}
