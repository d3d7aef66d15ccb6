//! Pairwise costs, and tables of points.

use ndarray::ArrayD;
use ndarray_npy::WriteNpyExt;
use tutte_io::{CostValues, Result, SetData, SetFormat, SetOptions, parse_sets};

fn parse(text: impl AsRef<[u8]>, format: SetFormat) -> Result<SetData> {
    parse_sets(text.as_ref(), "input", format, &SetOptions::default())
}

#[track_caller]
fn assert_refused(text: &str, format: SetFormat, words: &str) {
    let message = parse(text, format).unwrap_err().to_string();
    assert!(message.contains(words), "no `{words}` in: {message}");
}

#[test]
fn pairwise_costs_may_be_laid_out_in_any_lines() {
    for text in ["3\n1\n4\n-5\n6\n", "\u{feff}# made by hand\r\n3 1\r\n\r\n 4\t-5 6", "3 1 4 -5 6"] {
        let data = parse(text, SetFormat::Pairwise).unwrap();
        assert_eq!(
            (data.are_points, data.shape, data.values),
            (false, [3, 1, 1], CostValues::I32(vec![4, -5, 6]))
        );
    }
    assert_eq!(parse("2 1 0.5", SetFormat::Pairwise).unwrap().values, CostValues::F64(vec![0.5]));
}

#[test]
fn bad_pairwise_costs_say_what_was_expected() {
    for (text, words) in [
        ("", "the number of sets"),
        ("3\n", "the number of items"),
        ("1\n2\n", "line 1: the number of sets is 1, but there must be at least two"),
        ("3\n2\n1 2 3 4\n", "it has 4 costs, but 3 sets of 2 need 3 × 2 × 2 = 12"),
        ("2\n1\n1\n2\n", "line 4: there are more costs than the 1"),
        ("2\n1\nnan\n", "line 3: the cost `nan` is NaN"),
        ("2\n1\n-inf\n", "only +inf forbids"),
        ("2\n1\n99999999999999999999\n", "is too large"),
        ("2\n1\n1,5\n", "`1,5` is not a number"),
        ("2000\n2000\n", "past the limit"),
    ] {
        assert_refused(text, SetFormat::Pairwise, words);
    }
}

#[test]
fn points_as_people_save_them_are_the_same_points() {
    for text in [
        "1,0.5,1\n1,2,3\n2,4,5\n",
        "2 4 5\n1 0.5 1\n1 2 3",
        "\u{feff}Frame;X (m);Y (m)\r\n1;0,5;1\r\n2;4;5\r\n1;2;3\r\n;;\r\n",
        "Survey, north field\n\nx,y,\"sensor_id\"\n0.5,1,1\n2,3,1\n4,5,2\n",
        ",set,0,1\n0,1,0.5,1\n1,1,2,3\n2,2,4,5\n",
        "Unnamed: 0,t,x,y\n0,1,0.5,1\n1,1,2,3\n2,2,4,5\n",
        "# x,y,frame\n0.5,1,1\n2,3,1\n4,5,2\n",
        "# x y frame\r\n0.5 1 1\r\n2 3 1\r\n4 5 2\r\n",
        "# one frame after another\n1 0.5 1\n1 2 3\n2 4 5\n",
        "set,0,1\n1,0.5,1\n1,2,3\n2,4,5\n",
        "day\teast\tnorth\n1\t0.5\t1\n1\t2\t3\n2\t4\t5\n",
        "frame,name,x,y,kind\n1,a,0.5,1,car\n1.0,b,2,3,\n2,c,4,5,bus\n",
    ] {
        let data = parse(text, SetFormat::Table).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(
            (data.shape, data.values),
            ([2, 2, 2], CostValues::F64(vec![0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 0.0, 0.0])),
            "{text}"
        );
        assert_eq!(data.sets.unwrap(), [("1".to_owned(), 2), ("2".to_owned(), 1)], "{text}");
        assert_eq!(data.labels.is_some(), text.contains(",name,"));
    }
}

#[test]
fn a_column_that_may_be_a_coordinate_is_named_or_refused() {
    for (text, words, coordinates) in [
        (
            "frame,cx,cy,score\n1,0,5,1\n2,1,5,1\n",
            "`score` could be one of the coordinates",
            &["cx", "cy"][..],
        ),
        ("frame,a,b\n1,0,5\n2,1,5\n", "which columns are the coordinates", &["rest"]),
        ("1,-1,0,5,7,7\n2,-1,1,5,7,7\n", "coordinates", &["3", "4"]),
    ] {
        assert_refused(text, SetFormat::Table, words);
        let mut options = SetOptions::default();
        options.coordinate_columns = coordinates.iter().map(|&column| column.to_owned()).collect();
        let data = parse_sets(text.as_bytes(), "input", SetFormat::Table, &options).unwrap();
        assert_eq!(data.values, CostValues::F64(vec![0.0, 5.0, 1.0, 5.0]), "{text}");
    }
}

#[test]
fn named_sets_keep_their_order_and_numbered_ones_are_sorted() {
    let names = |text| {
        parse(text, SetFormat::Table).unwrap().sets.unwrap().into_iter().map(|set| set.0).collect::<Vec<_>>()
    };
    assert_eq!(names("west,1\neast,2\nwest,3\n"), ["west", "east"]);
    assert_eq!(names("1700000000000000001,1\n1700000000000000002,2\n").len(), 2);
    assert_eq!(names("10,1\n9,2\n"), ["9", "10"]);
}

#[test]
fn bad_points_are_placed() {
    for (text, words) in [
        ("", "the file is empty"),
        ("0,1,2\n1,0,5\n2,1,5\n", "--header"),
        ("det,image,x\n0,0,5\n0,1,5\n", "--set-column"),
        ("Left,1\nleft,2\n", "differ only in case"),
        ("set,x\na,1\na,2\n", "at least two sets, but the file has 1"),
        ("x,y\n1,2\n3,4\n", "which column is the set"),
        ("set,id\n1,2\n", "no column of coordinates"),
        ("3\n2\n", "--format pairwise"),
        ("a,1,2\nb,1\n", "line 2: the coordinate is missing"),
        ("a,1,2\nb,1,2,3\nc,4,5\n", "line 2: the row has 4 cells"),
        ("a,1,2\nb,nan,2\n", "line 2: the coordinate `nan` is NaN"),
        ("a,1,2\nb,,2\n", "line 2: the coordinate is missing"),
        ("a,1,2\n,3,2\n", "line 2: the set is missing"),
        ("a,\"1,200\",2\nb,3,2\n", "may have decimals or group thousands"),
    ] {
        assert_refused(text, SetFormat::Table, words);
    }
}

#[test]
fn an_array_is_costs_unless_it_is_called_points() {
    let read = |shape: &[usize], points| {
        let (mut bytes, mut options) = (Vec::new(), SetOptions::default());
        ArrayD::<f32>::zeros(shape).write_npy(&mut bytes).unwrap();
        options.points = points;
        parse_sets(&bytes[..], "s.npy", SetFormat::Table, &options).map(|data| (data.are_points, data.shape))
    };
    assert_eq!(read(&[3, 2, 2], false), Ok((false, [3, 2, 2])));
    assert_eq!(read(&[3, 2, 2], true), Ok((true, [3, 2, 2])));
    assert_eq!(read(&[4, 4], false), Ok((false, [1, 4, 4])));
    assert!(read(&[3, 5, 2], false).unwrap_err().cause.contains("--points"));
    assert!(read(&[4, 3, 3], false).unwrap_err().cause.contains("--points"));
    assert!(read(&[4], true).unwrap_err().cause.contains("[sets, items, dimensions]"));
}
