//! Transport plans as a table, as JSON and as a file.

use anyhow::Result;
use serde::Serialize;
use tutte::{Device, Priced, Total, Transport, TransportStatus};
use tutte_io::CellType::{Real, Text, Whole};
use tutte_io::{CellType, CostData};

use crate::commands::assign::input::{Amount, Input, PairLabels};
use crate::commands::assign::report::{Problems, print_summary};
use crate::file::{Kind, OutputFile};
use crate::output::{Seconds, print_json};
use crate::rows::{cell_type, write_rows};
use crate::terminal::printable;

/// The places of a bottleneck that a summary names.
const NAMED: usize = 5;

/// An amount, a cost or a dual, in a type that holds any.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Figure {
    Whole(i128),
    Real(f64),
}

impl Figure {
    /// By its shortest digits, which an f32 would not keep if it were widened.
    fn of<T: Amount>(number: T) -> Self {
        let text = number.to_string();
        match text.parse() {
            Ok(whole) if cell_type::<T>() == Whole => Self::Whole(whole),
            _ => Self::Real(text.parse().unwrap_or(f64::NAN)),
        }
    }

    fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    fn with_decimals(self, decimals: u32) -> Self {
        if decimals == 0 { self } else { Self::Real(self.real() / 10f64.powi(decimals as i32)) }
    }

    /// Adds a flow times its cost.
    fn plus(self, terms: [Self; 2]) -> Self {
        match (self, terms) {
            (Self::Whole(sum), [Self::Whole(flow), Self::Whole(cost)]) => Self::Whole(sum + flow * cost),
            (sum, [flow, cost]) => Self::Real(flow.real().mul_add(cost.real(), sum.real())),
        }
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Real(real) => real.fmt(f),
        }
    }
}

#[derive(Serialize)]
struct Plan<'a> {
    status: String,
    cost: Option<Figure>,
    flows: Vec<(usize, usize, Figure)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: PairLabels<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duals: Option<Sides<Vec<Figure>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bottleneck: Option<Sides<Vec<usize>>>,
    /// Each flow's cost for one unit.
    #[serde(skip)]
    prices: Vec<Figure>,
}

#[derive(Serialize)]
struct Sides<T> {
    rows: T,
    columns: T,
}

#[derive(Serialize)]
struct PlanAnswer<'a> {
    #[serde(flatten)]
    problems: Problems<'a, Plan<'a>>,
    device: &'a str,
    seconds: Seconds,
}

pub struct Plans<'a> {
    /// Only its labels and its shape are of use.
    input: Input<'a, i64>,
    statuses: Vec<TransportStatus>,
    plans: Vec<Plan<'a>>,
    /// Of the amounts and of the costs.
    types: [CellType; 2],
}

impl<'a> Plans<'a> {
    /// The flows are in units of 10 to the power of minus `decimals`.
    pub fn new<W: Amount, D: Priced<A> + Amount, A: Total + Amount>(
        answer: &Transport<D, A>,
        data: &'a CostData,
        values: &[W],
        decimals: u32,
    ) -> tutte::Result<Self> {
        let input = Input { data, values: &[] };
        let (positions, amounts) = (answer.pairs.to_vec()?, answer.flows.to_vec()?);
        let duals = [answer.row_duals.to_vec()?, answer.column_duals.to_vec()?];
        let mut carried: Vec<Vec<([usize; 2], Figure)>> = vec![Vec::new(); answer.statuses.len()];
        for (flow, &amount) in amounts.iter().enumerate() {
            let from_last =
                |axis: usize| positions[(data.shape.len() - 1 - axis) * amounts.len() + flow] as usize;
            let problem = if input.is_batch() { from_last(2) } else { 0 };
            carried[problem].push(([from_last(1), from_last(0)], Figure::of(amount)));
        }
        let plan = |(problem, &status): (usize, &TransportStatus)| {
            let flows = &carried[problem];
            let pairs = Vec::from_iter(flows.iter().map(|flow| flow.0));
            let prices = Vec::from_iter(
                pairs.iter().filter_map(|&pair| Some(Figure::of(values[data.place(problem, pair)?]))),
            );
            let total = flows
                .iter()
                .zip(&prices)
                .fold(Figure::Whole(0), |sum, (flow, &price)| sum.plus([flow.1, price]));
            let [rows, columns] = [0, 1].map(|side| {
                let len = input.sides()[side];
                Vec::from_iter(duals[side][problem * len..][..len].iter().copied().map(Figure::of))
            });
            let marked =
                |duals: &[Figure]| (0..duals.len()).filter(|&own| duals[own].real() != 0.0).collect();
            Plan {
                status: status.to_string(),
                cost: (status == TransportStatus::Optimal || !flows.is_empty())
                    .then(|| total.with_decimals(decimals)),
                flows: flows
                    .iter()
                    .map(|&([row, column], amount)| (row, column, amount.with_decimals(decimals)))
                    .collect(),
                labels: input.labels(&pairs),
                bottleneck: (status == TransportStatus::Infeasible)
                    .then(|| Sides { rows: marked(&rows), columns: marked(&columns) }),
                duals: (status == TransportStatus::Optimal).then_some(Sides { rows, columns }),
                prices,
            }
        };
        let plans = answer.statuses.iter().enumerate().map(plan).collect();
        let types = [if decimals > 0 { Real } else { cell_type::<A>() }, cell_type::<W>()];
        Ok(Self { input, statuses: answer.statuses.clone(), plans, types })
    }

    pub fn unsolved(&self) -> usize {
        self.statuses.iter().filter(|&&status| status != TransportStatus::Optimal).count()
    }

    /// Each flow's row, column, amount and cost for one unit.
    fn lines<'p>(&'p self, plan: &'p Plan<'_>) -> impl ExactSizeIterator<Item = Vec<String>> + 'p {
        plan.flows.iter().zip(&plan.prices).map(|(&(row, column, amount), price)| {
            vec![self.input.name(0, row), self.input.name(1, column), amount.to_string(), price.to_string()]
        })
    }

    pub fn print_json(&self, device: &Device, seconds: Seconds) -> Result<()> {
        let worst =
            self.statuses.iter().max_by_key(|&&status| status as u32).unwrap_or(&TransportStatus::Optimal);
        let problems = match self.input.is_batch() {
            true => Problems::Batch { status: worst.to_string(), problems: &self.plans },
            false => Problems::One(&self.plans[0]),
        };
        print_json(&PlanAnswer { problems, device: device.id(), seconds })
    }

    pub fn print_table(&self, device: &Device) -> Result<()> {
        let cost = |plan: &Plan<'_>| plan.cost.map_or_else(|| "none".to_owned(), |cost| cost.to_string());
        if self.input.is_batch() {
            let lines = self.plans.iter().enumerate().map(|(number, plan)| {
                vec![number.to_string(), plan.status.clone(), plan.flows.len().to_string(), cost(plan)]
            });
            let summary = format!("optimal: {} of {} problems", lines.len() - self.unsolved(), lines.len());
            return print_summary(
                (&["problem", "status", "flows", "cost"], "rlrr"),
                lines,
                "problems",
                &summary,
                device,
            );
        }
        let plan = &self.plans[0];
        let summary = match &plan.bottleneck {
            Some(Sides { rows, columns }) => {
                let (side, places) = if rows.is_empty() { (1, columns) } else { (0, rows) };
                let named = Vec::from_iter(
                    places.iter().take(NAMED).map(|&own| printable(&self.input.name(side, own))),
                );
                let rest = if places.len() > NAMED {
                    format!(" and {} more", places.len() - NAMED)
                } else {
                    String::new()
                };
                let what = ["take the supply of the rows", "meet the demand of the columns"][side];
                format!("infeasible: the allowed pairs cannot {what} {}{rest}", named.join(", "))
            }
            None => format!("{}: cost {}; flows: {}", plan.status, cost(plan), plan.flows.len()),
        };
        let lines = self.lines(plan).map(|cells| cells.iter().map(|cell| printable(cell)).collect());
        print_summary((&["row", "column", "amount", "unit cost"], "llrr"), lines, "flows", &summary, device)
    }

    pub fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        let [row, column] =
            self.input.data.labels.each_ref().map(|labels| if labels.is_some() { Text } else { Whole });
        let columns = [
            ("problem", Whole),
            ("row", row),
            ("column", column),
            ("amount", self.types[0]),
            ("unit_cost", self.types[1]),
        ];
        let skipped = usize::from(!self.input.is_batch());
        let rows = self.plans.iter().enumerate().flat_map(|(number, plan)| {
            self.lines(plan)
                .map(move |cells| Vec::from_iter([number.to_string()].into_iter().chain(cells).skip(skipped)))
        });
        file.write(|output| write_rows(file.kind, output, &columns[skipped..], rows))
    }
}
