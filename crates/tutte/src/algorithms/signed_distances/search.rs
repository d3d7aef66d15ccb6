//! The host's part of [`tutte_kernels::algorithms::signed_distances`].

use tutte_kernels::algorithms::signed_distances::{self as kernels, RelaxationLaunch, SignedSumsLaunch};
use tutte_kernels::ops::number::Operation;

use crate::call::{Call, Outcome};
use crate::device::{Buffer, Portable, run};
use crate::ops::{
    Csr, Traversal, bits_scalar, combine, copy, encoding, filled, find, gather, greatest_bits, kernel_types,
    put,
};
use crate::tensor::View;
use crate::{ElementType, Error, Result, Tensor};

pub(super) struct Search {
    graph: Csr,
    element: ElementType,
    rounds_up: bool,
    /// The keys that vertices were entered with, and the least that they have been offered.
    keys: Buffer,
    least: Buffer,
    /// It is empty once the vertices that no cycle leads to are settled.
    waiting: Buffer,
    traversal: Traversal,
}

impl Search {
    /// Settles the vertices that no cycle leads to.
    pub fn new(graph: Csr, rounds_up: bool, sources: &Buffer, call: &Call) -> Outcome<Self> {
        let (device, element) =
            (sources.device(), graph.weights.as_ref().map_or(ElementType::I32, Buffer::element));
        let keys = filled(device, element.bits(), graph.vertices(), Self::unreached(element))?;
        put(&filled(device, element.bits(), sources.len(), Self::zero(element))?, sources, &keys)?;
        let traversal = Traversal::repeating(device, graph.vertices(), element.size() as u32 / 4)?;
        let mut search = Self {
            waiting: graph.in_degrees()?,
            graph,
            element,
            rounds_up,
            least: copy(&keys)?,
            keys,
            traversal,
        };
        search.traversal.seed(Tensor::<u32>::vector(search.waiting.clone()).equal(0)?.nonzero()?.buffer())?;
        search.run(u64::MAX, call)?;
        let rest = Tensor::<u32>::vector(std::mem::replace(&mut search.waiting, sources.prefix(0)));
        let reached = search.reached()?;
        search.traversal.seed(reached.compress(0, &rest.gather(0, &reached)?)?.buffer())?;
        Ok(search)
    }

    /// The vertices that have a distance.
    pub fn reached(&self) -> Result<Tensor<u32>> {
        Self::compare(&self.least, Operation::NotEqual, Self::unreached(self.element))?.nonzero()
    }

    fn compare(keys: &Buffer, comparison: Operation, key: u64) -> Result<Tensor<u32>> {
        let key = filled(keys.device(), keys.element(), 1, key)?;
        combine(&View::vector(keys), &View::vector(&key), comparison).map(Tensor::of)
    }

    fn zero(element: ElementType) -> u64 {
        1 << (8 * element.size() - 1)
    }

    fn unreached(element: ElementType) -> u64 {
        Self::zero(element) | greatest_bits(element)
    }

    /// The least key, which is one above that of the least value.
    fn floor(&self) -> u64 {
        Self::zero(self.element) - greatest_bits(self.element)
            + u64::from(self.element.infinite_word().is_some())
    }

    fn sums(element: ElementType, floor: u64, rounds_up: bool) -> SignedSumsLaunch<Portable> {
        SignedSumsLaunch::new(encoding(element), bits_scalar(element, floor), rounds_up.into())
    }

    pub fn run(&mut self, polls: u64, call: &Call) -> Outcome<bool> {
        let (floor, Self { graph, element, rounds_up, keys, least, waiting, traversal }) =
            (self.floor(), self);
        let (weights, least) = (graph.weights.as_ref().unwrap_or(keys), least.words()?);
        traversal.run(graph, polls, call, |cubes, advance, step| {
            let state = RelaxationLaunch::new(
                Self::sums(*element, floor, *rounds_up),
                weights.arg(),
                keys.arg(),
                least.arg(),
                waiting.arg(),
            );
            run!(keys.device(), cubes, kernels::relax_signed(advance, state, step, kernel_types(*element)))
        })
    }

    /// The admissible edges, with their flags as weights.
    pub fn admissible(&self) -> Result<Csr> {
        let (device, sums) = (self.keys.device(), Self::sums(self.element, self.floor(), self.rounds_up));
        let (flags, types) = (Buffer::indices(device, self.graph.edges())?, kernel_types(self.element));
        run!(
            device,
            flags.tiles(),
            kernels::flag_admissible(
                self.graph.arg(),
                sums,
                self.least.arg(),
                flags.arg(),
                device.shape(),
                types
            )
        )?;
        Csr { weights: Some(flags.clone()), ..self.graph.clone() }.filtered(&flags)
    }

    /// The sources that no path from another has improved on.
    pub fn still_zero(&self, sources: &Tensor<u32>) -> Result<Tensor<u32>> {
        let keys = gather(&self.least, sources.buffer())?;
        sources.compress(0, &Self::compare(&keys, Operation::Equal, Self::zero(self.element))?)
    }

    pub fn require_in_range(&self) -> Result<()> {
        let beyond =
            find(&self.least, self.floor())?.or(find(&self.least, Self::unreached(self.element) - 1)?);
        beyond.map_or(Ok(()), |vertex| Err(Error::TooFar { vertex, element: self.element }))
    }

    pub fn into_distances(self) -> Result<Buffer> {
        let (device, sums) = (self.keys.device(), Self::sums(self.element, self.floor(), false));
        run!(
            device,
            self.least.tiles(),
            kernels::decode_keys(sums, self.least.arg(), device.shape(), self.least.storage())
        )?;
        Ok(self.least.reinterpreted(self.element))
    }
}
