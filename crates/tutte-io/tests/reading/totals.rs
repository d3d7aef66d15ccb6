//! A last row or column of totals.

use tutte_io::ErrorKind::Ambiguous;
use tutte_io::*;

use crate::{assert_refused, csv_edges};

fn items(text: &str, format: ItemFormat, totals: Option<bool>) -> Result<usize> {
    let mut options = ItemOptions::default();
    options.totals = totals;
    parse_items(text.as_bytes(), "i.csv", format, &options).map(|data| data.lines.len())
}

#[test]
fn a_row_of_totals_is_refused_in_any_language_or_with_none() {
    for last in ["Grand Total,280,60", "Summe,280,61", "Cyfanswm,280,60", ",280,60", "合计:,280,60"] {
        let text = format!("name,profit,weight\ntent,60,10\nstove,100,20\nrope,120,30\n{last}\n");
        assert_refused(items(&text, ItemFormat::Table, None), Ambiguous, 5, "--totals yes");
        assert_eq!([true, false].map(|totals| items(&text, ItemFormat::Table, Some(totals))), [Ok(3), Ok(4)]);
    }
    let ledger = "item,amount\nrent,5\nSubtotal,5\nfood,3\n";
    assert_refused(items(ledger, ItemFormat::Numbers, None), Ambiguous, 3, "`Subtotal`");
    assert_refused(csv_edges("from,to,cost\na,b,1\nb,c,2\nTotal,all,3\n", |_| {}), Ambiguous, 4, "--totals");
    let sales = parse_table(
        &b"key,sold\na,1.5\nb,2\nTotal,3.5\n"[..],
        "t.csv",
        TableFormat::Csv,
        &Default::default(),
    );
    assert_refused(sales, Ambiguous, 4, "--totals");
}

#[test]
fn a_sum_by_chance_is_a_row() {
    for text in [
        "1\n2\n4\n9\n16\n",
        "a,1\nb,2\nc,4\nd,7\n",
        "INV-1,1\nINV-2,2\nINV-3,4\nINV-4,7\n",
        "rent,5\nfood,3\nbus,8\n",
    ] {
        assert_eq!(items(text, ItemFormat::Numbers, None), Ok(text.lines().count()), "{text}");
    }
    assert_eq!(
        csv_edges("from,to,cost\nBern,Genf,1\nGenf,Basel,2\nBasel,Chur,4\nChur,Total,9\n", |_| {})
            .unwrap()
            .edges
            .len(),
        4
    );
}

#[test]
fn a_matrix_may_have_totals_below_it_and_beside_it() {
    let read = |text: &str, totals| {
        let mut options = CostOptions::default();
        options.totals = totals;
        parse_costs(text.as_bytes(), "c.csv", CostFormat::Table, &options)
    };
    for text in [
        ",a,b,All\nx,1,,1\ny,3,4,7\nAll,4,4,8\n",
        ",a,b\nx,1,\ny,3,4\nTotal,4,4\n",
        ",a,b,Gesamt\nx,1,,1\ny,3,4,7\n",
    ] {
        assert_refused(read(text, None), Ambiguous, 0, "--totals");
        let data = read(text, Some(true)).unwrap();
        assert_eq!(
            (data.shape, data.values, data.forbidden),
            (vec![2, 2], CostValues::I32(vec![1, 0, 3, 4]), vec![1]),
            "{text}"
        );
        assert!(data.labels.iter().flatten().all(|labels| labels.len() == 2));
        assert!(read(text, Some(false)).unwrap().shape.contains(&3));
    }
}
