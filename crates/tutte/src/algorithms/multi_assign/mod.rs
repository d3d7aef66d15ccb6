//! The multidimensional assignment problem (MDAP) with decomposable costs: the cheapest way to form groups with one
//! item from each of several sets, where a group costs the sum over all its pairs.
//!
//! The problem is NP-hard, so the answer is a solution and a lower bound. [`search`] finds solutions by local search.
//! [`ascent`], [`subgradient`] and [`streaming`] are Lagrangian relaxations, which raise the bound from the sum of each
//! pair of sets' own best matching. All work on quantized costs, integer *levels* that are rounded down ([`scale`]), so
//! no rounding can make a bound false, and no sum depends on how a [`Team`] shares the work. [`gated`] costs have a search of their own.

mod answer;
mod ascent;
mod bases;
mod check;
mod costs;
mod gated;
mod incumbent;
mod lattice;
mod memory;
mod messages;
mod objective;
mod options;
mod plan;
mod problem;
mod quantized;
mod scale;
mod search;
mod solve;
mod squares;
mod streaming;
mod subgradient;
mod tuning;

pub use self::answer::{DeviceShare, Milestone, MultiAssignment, MultiStatus, MultiStop};
pub use self::check::{MultiFlaw, check_multi_assignment};
pub use self::costs::MultiCosts;
pub use self::options::{MultiBound, MultiOptions};
use crate::team::Threads;
use crate::{Error, Result, Team, Total};

/// Finds a cheap grouping, and proves how far from the best it can be.
///
/// Unless it is stopped early, the answer and the bound repeat for one seed on one kind of device, however
/// many share the work, as long as their memory leads to the same bound and layers.
///
/// ```
/// use tutte::ndarray::array;
/// use tutte::{Device, MultiCosts, MultiOptions, MultiStatus, Tensor, multi_assign};
///
/// // Three sets of two items: the costs between sets 0 and 1, 0 and 2, and 1 and 2.
/// let pairs = array![[[1, 5], [5, 1]], [[4, 2], [2, 4]], [[9, 3], [3, 9]]];
/// let costs = MultiCosts::pairwise(&Tensor::from_ndarray(&Device::auto()?, &pairs)?)?;
/// let found = multi_assign(&costs, &MultiOptions::default())?;
/// assert_eq!(found.groups.to_vec()?, [0, 0, 1, /**/ 1, 1, 0]);
/// assert_eq!((found.cost, found.lower_bound, found.status), (12, 12, MultiStatus::Optimal));
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "mdap", alias = "multidimensional_assignment")]
pub fn multi_assign<D: Total>(costs: &MultiCosts<D>, options: &MultiOptions) -> Result<MultiAssignment<D>> {
    if let Some(gates) = &costs.gates {
        return gated::solve(gates, &costs.problem, &costs.device, options);
    } else if !options.helpers.is_empty() {
        crate::device::threads::require_no_device_held()?;
    }
    let devices: Vec<_> = [&costs.device].into_iter().chain(&options.helpers).collect();
    let mut teams = Threads::for_devices(&devices);
    let mut own = teams.remove(0);
    let quiet = &options.clone().control(options.control.without_progress());
    std::thread::scope(|scope| {
        let helpers: Vec<_> = (options.helpers.iter().zip(teams))
            .map(|(device, mut team)| {
                scope.spawn(move || solve::solve(&costs.problem, device, quiet, &mut team).err())
            })
            .collect();
        let solved = solve::solve(&costs.problem, &costs.device, options, &mut own);
        drop(own);
        let failures = helpers
            .into_iter()
            .filter_map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        // Prefer the failing member's own typed error, since the other members only received its text.
        match failures.filter(|error| !matches!(error, Error::MemberFailed { .. })).last() {
            Some(cause) if matches!(solved, Err(Error::MemberFailed { .. })) => Err(cause),
            _ => solved?.into_answer(&costs.problem, &costs.device),
        }
    })
}

/// Runs [`multi_assign`] as one member of a team, such as the ranks of an MPI job.
///
/// Every member calls this with the same costs and options, each on its own device, and gets the same
/// answer. Memory budgets and time limits may differ. If one fails or stops, all do.
pub fn multi_assign_in<D: Total>(
    team: &mut dyn Team,
    costs: &MultiCosts<D>,
    options: &MultiOptions,
) -> Result<MultiAssignment<D>> {
    if !options.helpers.is_empty() {
        let (name, value) = ("the number of further devices", options.helpers.len() as f64);
        return solve::refuse(team, Error::BadArgument { name, value, expected: "0 for a member of a team" });
    } else if costs.gates.is_some() {
        return solve::refuse(
            team,
            Error::Conflict { what: "costs with a horizon take one device, and no team" },
        );
    }
    solve::solve(&costs.problem, &costs.device, options, team)?.into_answer(&costs.problem, &costs.device)
}
