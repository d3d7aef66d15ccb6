//! Items and numbers, with their decimals exact.

use tutte_io::{Amount, DecimalMark, ErrorKind, ItemData, ItemFormat, ItemOptions, Result, parse_items};

use crate::assert_refused;

fn read(text: &str, format: ItemFormat) -> Result<ItemData> {
    parse_items(text.as_bytes(), "input", format, &ItemOptions::default())
}

#[test]
fn items_as_people_save_them_are_the_same_items() {
    for (saved, format) in [
        ("profit,weight\n1.5,2\n-3,0.25\n", ItemFormat::Table),
        (
            "\u{feff}Packing list\r\n\r\nWeight (kg);Name;Value\r\n2,00;tent;1,50\r\n0,25; \"a;b\";-3",
            ItemFormat::Table,
        ),
        ("id\tweight\tprofit\r1\t2e0\t15e-1\r2\t.250\t-3.\r", ItemFormat::Table),
        ("1.5 2\n-3 0.25\n", ItemFormat::Table),
        ("# weight,profit\n2,1.5\n# a comment, too\n0.25,-3\n", ItemFormat::Table),
        ("2 7.5\r\n1.5 2\r\n-3 0.25\r\n1 0", ItemFormat::Pisinger),
        ("2\n0 1.5 2\n1 -3 0.25\n7.5\n", ItemFormat::Jooken),
    ] {
        let data = read(saved, format).unwrap();
        assert_eq!((data.profits.units, data.profits.decimals), (vec![15, -30], 1), "{saved}");
        assert_eq!((data.weights.units, data.weights.decimals), (vec![200, 25], 2));
        assert_eq!(
            data.capacity.map(|capacity| capacity.in_units(2)),
            (format != ItemFormat::Table).then_some((750, true))
        );
    }
    assert_eq!(read("name,profit,weight\ntent,1,2\n", ItemFormat::Table).unwrap().names.unwrap(), ["tent"]);
    assert_eq!(read(",profit,weight\ntent,1,2\n", ItemFormat::Table).unwrap().names.unwrap(), ["tent"]);
}

#[test]
fn numbers_as_people_save_them_are_the_same_numbers() {
    for saved in [
        "1200.5\n3\n",
        "1200,50\r\n\r\n 3",
        ",0\n0,1200.5\n1,3\n",
        "amount\n1200,5\n3,0\n",
        "Betrag\n1200,5\n3\n",
        "Open invoices\nInvoice,Due,Amount (EUR)\nA-1,2026-01-05,1200.50\nA-2,2026-02-01,3\n",
        "A-1,1200.5\nA-2,3\n",
        "invoice,amount\n1001,1200.5\n1002,3\n",
        "invoice,amount\n#1001,1200.5\n#1002,3\n",
        "A-1;1200,5\nA-2;3\n",
    ] {
        let numbers = read(saved, ItemFormat::Numbers).unwrap().weights;
        assert_eq!((numbers.units, numbers.decimals), (vec![12005, 30], 1), "{saved}");
    }
    let mut options = ItemOptions::default();
    (options.decimal_mark, options.weight_column) = (Some(DecimalMark::Point), Some("Due".to_owned()));
    let grouped = parse_items(&b"amount,due\n1,\"1,200.50\"\n"[..], "input", ItemFormat::Numbers, &options);
    assert_eq!(grouped.unwrap().weights.units, [12005]);
    assert_eq!(read("9223372036854775807\n", ItemFormat::Numbers).unwrap().weights.units, [i64::MAX]);
}

#[test]
fn long_decimals_are_rounded_at_the_finest_scale_that_fits() {
    let data = read("profit,weight\n1,0.30000000000000004\n2,150.5\n", ItemFormat::Table).unwrap();
    assert!(data.weights.is_rounded() && !data.profits.is_rounded());
    assert_eq!(
        (data.weights.decimals, data.weights.units[0], data.weights.floors()[0]),
        (16, 3_000_000_000_000_001, 3_000_000_000_000_000)
    );
    assert_eq!(data.weights.sum(&[0, 1]).to_string(), "150.80000000000000004");
    assert_refused(
        read("0.30000000000000004\n150.5\n", ItemFormat::Numbers),
        ErrorKind::Limit,
        2,
        "17 decimals",
    );
}

#[test]
fn bad_items_are_placed() {
    use ErrorKind::{Ambiguous, Limit, Malformed, Truncated, Weight};
    use ItemFormat::{Jooken, Numbers, Pisinger, Table};
    for (text, format, kind, line, words) in [
        ("profit,weight\n1,2\n3,-4\n", Table, Weight, 3, "the weight `-4` is negative"),
        ("profit,weight\nnan,2\n", Table, Weight, 2, "is NaN"),
        ("profit,weight\n1,inf\n", Table, Weight, 2, "is infinite"),
        ("profit,weight\n1,2\n1\n", Table, Malformed, 3, "the weight is missing"),
        ("profit,weight\n1,2,5\n", Table, Malformed, 2, "the header has 2"),
        ("joy,burden\n1,2\n", Table, Ambiguous, 0, "--profit COLUMN and --weight COLUMN"),
        ("profit,weight\n", Table, Truncated, 0, "no items"),
        ("", Table, Truncated, 0, "empty"),
        ("profit,weight,volume\n1,2,3\n", Table, Ambiguous, 0, "`volume` could be a further limit"),
        ("amount,quantity\n2,3\n", Numbers, Ambiguous, 0, "could be quantities"),
        ("profit,weight,quantity\n1,2,3\n1,2,-3\n", Table, Weight, 3, "the quantity `-3` is negative"),
        ("profit,weight,quantity\n1,2,2.5\n", Table, Weight, 2, "`2.5` is not a whole number"),
        ("profit,weight,quantity\n1,2,3\n1,2,\n", Table, Malformed, 3, "the quantity is missing"),
        ("profit,weight,qty,stock\n1,2,3,4\n", Table, Ambiguous, 0, "choose with --quantity"),
        ("60,10,4\n100,20,1\n", Table, Ambiguous, 0, "--profit, --weight"),
        ("0,1\n60,10\n", Table, Ambiguous, 1, "could be a header"),
        ("Number,Date,Balance\n1001,2024-01-01,50\n", Numbers, Ambiguous, 0, "--column Balance"),
        ("Rent\nFood,75\nBus,120\n", Numbers, Ambiguous, 1, "`Rent` could be a title"),
        ("1001,120\n1002,75\n", Numbers, Ambiguous, 2, "--delimiter"),
        ("amount\n#N/A\n950\n", Numbers, Malformed, 2, "`#N/A` is not a number"),
        ("value,cost,size\n1,2,3\n", Table, Ambiguous, 0, "choose with --weight"),
        ("1,234\n5\n", Numbers, Ambiguous, 1, "group thousands"),
        ("5\n12O\n", Numbers, Malformed, 2, "the number `12O` is not a number"),
        ("12O\n5\n", Numbers, Malformed, 1, "`12O` is not a number"),
        ("1e18\n0.05\n", Numbers, Limit, 1, "the 2 decimals that another needs"),
        ("3,5,7,9\n", Numbers, tutte_io::ErrorKind::Format, 0, "on one line"),
        ("€12,50\n€7,25\n", Numbers, Ambiguous, 2, "--decimal"),
        ("Rent 1200,50\n", Numbers, Ambiguous, 1, "--delimiter"),
        ("1e40\n", Numbers, Limit, 1, "too many digits"),
        ("2 10\n1 2\n", Pisinger, Truncated, 2, "items"),
        ("1 10\n1 2\n3 4\n", Pisinger, Malformed, 3, "items"),
        ("1\n0 1 2\n", Jooken, Truncated, 2, "the capacity"),
    ] {
        assert_refused(read(text, format), kind, line, words);
    }
}

#[test]
fn an_amount_is_never_rounded_unawares() {
    let amount = |text| Amount::parse(text, None, "flag");
    assert_eq!(
        ["0.30", "12e2", "0.00", "1e-3"].map(|text| amount(text).unwrap().to_string()),
        ["0.3", "1200", "0", "0.001"]
    );
    assert_eq!(amount("0.35").unwrap().in_units(1), (3, false));
    assert_eq!(amount("1e30").unwrap().in_units(20), (u64::MAX, false));
    assert_refused(amount("1,5"), ErrorKind::Ambiguous, 0, "--decimal");
    assert_refused(amount("-1"), ErrorKind::Weight, 0, "negative");
}
