//! Transport between random points of the unit square, from costs and amounts on the device to the plan there.

use tutte::{
    Cost, CostMatrix, Device, Priced, Tensor, Transport, TransportOptions, TransportStatus, check_transport,
};

use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::generate::random;

const DEPOTS: usize = 50;
/// The depots' room, as a percentage of the customers.
const ROOM: usize = 105;

struct Plan<D: Priced<W::Total>, W: Cost> {
    costs: CostMatrix<D>,
    amounts: [Tensor<W>; 2],
    answer: Option<Transport<D, W::Total>>,
}

impl<D: Priced<W::Total>, W: Cost> Job for Plan<D, W> {
    fn run(&mut self) -> Result<()> {
        let [supply, demand] = &self.amounts;
        self.answer = Some(tutte::transport(&self.costs, supply, demand, &TransportOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let (Some(answer), [supply, demand]) = (&self.answer, &self.amounts) else { return Ok(false) };
        Ok(answer.statuses.iter().all(|&status| status == TransportStatus::Optimal)
            && check_transport(&self.costs, supply, demand, &TransportOptions::default(), answer)?.is_none())
    }
}

/// Numbers from 0 to below 1.
fn uniform(device: &Device, stream: u64, shape: &[usize]) -> Result<Tensor<f32>> {
    let unit = |place: usize| (random(SEED + stream, place as u64) >> 40) as f32 / (1 << 24) as f32;
    Ok(Tensor::from_shape(device, shape, &Vec::from_iter((0..shape.iter().product()).map(unit)))?)
}

fn prepare<W: Cost>(costs: CostMatrix<f32>, amounts: [Tensor<W>; 2], kind: &str) -> Prepared
where
    f32: Priced<W::Total>,
{
    let (device, pairs) = (costs.device().clone(), costs.shape().iter().product::<usize>() as u64);
    let sides = Vec::from_iter(costs.shape().iter().map(usize::to_string)).join(" × ");
    let input = Input { words: format!("{sides}, {kind}"), bytes: 4 * pairs, work: (pairs, "pairs") };
    Prepared::new(&device, Plan { costs, amounts, answer: None }, input)
}

/// Customers of one unit each, and depots of equal room, at their distances.
pub(super) fn depots(device: &Device, size: Size) -> Result<Prepared> {
    let customers = size.root(1, [400, 20_000, 200_000]);
    let costs =
        CostMatrix::euclidean(&uniform(device, 0, &[customers, 2])?, &uniform(device, 1, &[DEPOTS, 2])?)?;
    let room = (customers * ROOM).div_ceil(100 * DEPOTS) as u32;
    Ok(prepare(
        costs,
        [Tensor::full(device, &[customers], 1)?, Tensor::full(device, &[DEPOTS], room)?],
        "depots",
    ))
}

/// Random masses that add up to 1 on each side, at squared distances.
fn masses(device: &Device, problems: usize, side: usize) -> Result<Prepared> {
    let points = |stream| uniform(device, stream, &[problems, side, 2]);
    let masses = |stream| -> Result<Tensor<f32>> {
        let drawn = uniform(device, stream, &[problems, side])?;
        Ok(drawn.div(&drawn.sum_axis(1)?.unsqueeze(1)?)?)
    };
    Ok(prepare(
        CostMatrix::squared_euclidean(&points(0)?, &points(1)?)?,
        [masses(2)?, masses(3)?],
        "random masses",
    ))
}

pub(super) fn single(device: &Device, size: Size) -> Result<Prepared> {
    masses(device, 1, size.root(2, [40, 1024, 4096]))
}

pub(super) fn batch(device: &Device, size: Size) -> Result<Prepared> {
    masses(device, size.root(1, [2, 128, 256]), size.pick(16, 128, 128))
}
