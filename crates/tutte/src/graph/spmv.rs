//! The sparse matrix–vector product (SpMV) over a semiring, as in GraphBLAS.

use std::marker::PhantomData;

use tutte_kernels::ops::number::Operation;
use tutte_kernels::ops::spmv::semirings::CubeSemiring;

use super::Graph;
use crate::device::Buffer;
use crate::ops::{
    RowPlan, RowResults, Terms, cast_exactly, combine, find, greatest_bits, kind, rounded, takes_merge_path,
    widened, zeros,
};
use crate::tensor::{View, position};
use crate::{Element, ElementType, Error, Result, Tensor};

pub(crate) trait Multiply {
    /// Its ⊕ and ⊗, unless it is a user's.
    const OPERATIONS: Option<[Operation; 2]>;

    fn multiply(plan: &RowPlan, terms: &Terms<'_>, output: &RowResults) -> Result<()>;
}

/// How [`Graph::spmv`] joins an edge's weight with a value of type `T` (⊗), and the edges of a vertex (⊕).
///
/// Five are given, for every element type. To write your own, implement [`kernel::CubeSemiring`](crate::kernel::CubeSemiring).
#[allow(private_bounds, reason = "it is sealed")]
pub trait Semiring<T: Element>: Multiply {}

macro_rules! semirings {
    ($($(#[$doc:meta])* $name:ident: $add:ident, $multiply:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl<T: Element> Semiring<T> for $name {}

        impl Multiply for $name {
            const OPERATIONS: Option<[Operation; 2]> = Some([Operation::$add, Operation::$multiply]);

            fn multiply(plan: &RowPlan, terms: &Terms<'_>, output: &RowResults) -> Result<()> {
                plan.apply([Operation::$add, Operation::$multiply], terms, output, PRODUCT)
            }
        }
    )*};
}

const PRODUCT: &str = "product";

semirings! {
    /// The sum of weight × value: the ordinary product. A vertex with no edges has 0.
    PlusTimes: Add, Multiply;
    /// The least weight + value, for shortest paths. Infinity, or the greatest whole number, means unreached: it stays
    /// so, and a vertex with no edges has it. The value just below it is reserved for overflow.
    #[doc(alias = "tropical")]
    MinPlus: Min, Extend;
    /// The least value, whatever the weights, as for connected components. A vertex with no edges has infinity, or the
    /// greatest whole number.
    MinSecond: Min, Second;
    /// The greatest of the lesser of weight and value, for widest paths. A vertex with no edges has minus infinity, or
    /// the least whole number.
    MaxMin: Max, Min;
    /// 1 if any edge has a weight and a value that are not zero, and else 0, for reachability.
    OrAnd: Max, And;
}

impl<S: CubeSemiring<Value: Element>> Semiring<S::Value> for S {}

impl<S: CubeSemiring> Multiply for S {
    const OPERATIONS: Option<[Operation; 2]> = None;

    fn multiply(plan: &RowPlan, terms: &Terms<'_>, output: &RowResults) -> Result<()> {
        plan.apply_semiring::<S>(terms, output)
    }
}

/// A graph's plan along the merge path.
struct MergePath(RowPlan);

/// A graph's weights, cast to `T`.
struct WeightsAs<T>(Buffer, PhantomData<T>);

pub(super) fn cast_weights(weights: &Buffer, to: ElementType) -> Result<Buffer> {
    match cast_exactly(&View::vector(weights), to) {
        Err(Error::Cast { position, value, is_in_range, .. }) => {
            Err(Error::Cast { what: "the graph's weight", position, value, to, is_in_range })
        }
        cast => Ok(cast?.buffer),
    }
}

impl Graph {
    /// The product y = A ⊕.⊗ x of the adjacency matrix and a vector: `y[v]` is the ⊕, over the edges from `v` to any `u`,
    /// of the edge's weight ⊗ `x[u]`. To pass values along the edges, multiply the [`transpose`](Self::transpose).
    ///
    /// `x` is `[vertices]`, or `[vertices, columns]` for several vectors at once. Weights are [cast](Tensor::cast) to its
    /// type, or for f16 and bf16 to f32, and are 1 if there are none.
    /// A vertex whose `mask` is zero is skipped, as if it had no edges. A whole number
    /// that overflows is [`Error::Overflow`]. On one device, the same call always gives the same bits.
    ///
    /// ```
    /// use tutte::{Device, Graph, MinPlus, PlusTimes, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let graph = Graph::from_adjacency(&Tensor::from_shape(&device, &[2, 2], &[1u32, 2, /* row 1 */ 0, 3])?)?;
    /// let x = Tensor::from_slice(&device, &[10u32, 5])?;
    /// assert_eq!(graph.spmv(PlusTimes, &x, None)?.to_vec()?, [20, 15]);
    /// assert_eq!(graph.spmv(MinPlus, &x, None)?.to_vec()?, [7, 8]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "mxv", alias = "matvec")]
    pub fn spmv<T: Element, S: Semiring<T>>(
        &self,
        _semiring: S,
        x: &Tensor<T>,
        mask: Option<&Tensor<u32>>,
    ) -> Result<Tensor<T>> {
        let weights = match S::OPERATIONS {
            Some([_, Operation::Second]) => None,
            Some([_, Operation::And]) => self.weight_flags(T::TYPE.widened())?,
            _ if T::TYPE.size() == 2 => self.weights_as::<f32>()?,
            _ => self.weights_as::<T>()?,
        };
        let mask = mask.map(Tensor::view);
        let product = || self.product(weights.as_ref(), &x.view(), mask.as_ref(), S::OPERATIONS, S::multiply);
        self.device().exclusive(product).map(Tensor::of)
    }

    /// The weights in the type `W`, which the graph keeps.
    pub(crate) fn weights_as<W: Element>(&self) -> Result<Option<Buffer>> {
        let Some(weights) = self.csr.weights.as_ref().filter(|weights| weights.element() != W::TYPE) else {
            return Ok(self.csr.weights.clone());
        };
        let cast = || Ok(WeightsAs::<W>(cast_weights(weights, W::TYPE)?, PhantomData));
        Ok(Some(self.derive(|_| cast())?.0.clone()))
    }

    /// For each edge, 1 if its weight is not zero and else 0.
    fn weight_flags(&self, element: ElementType) -> Result<Option<Buffer>> {
        let flags = |weights: &Buffer| {
            let zero = View::new(zeros(self.device(), weights.element(), 1)?, &[]);
            Ok(cast_exactly(&combine(&View::vector(weights), &zero, Operation::NotEqual)?, element)?.buffer)
        };
        self.csr.weights.as_ref().map(flags).transpose()
    }

    fn product(
        &self,
        weights: Option<&Buffer>,
        x: &View,
        mask: Option<&View>,
        operations: Option<[Operation; 2]>,
        multiply: fn(&RowPlan, &Terms<'_>, &RowResults) -> Result<()>,
    ) -> Result<View> {
        let (device, vertices, element) = (self.device(), self.vertex_count(), x.element());
        device.require_same(x.device())?;
        if !matches!(x.shape[..], [rows] | [rows, _] if rows == vertices) {
            return Err(
                x.wrong_shape("the tensor to multiply", format!("[{vertices}] or [{vertices}, columns]"))
            );
        } else if operations.is_none() && element.size() == 2 {
            return Err(Error::WrongType {
                what: "the values of your own semiring",
                expected: ElementType::F32,
                found: element,
            });
        }
        let mask = mask
            .map(|mask| mask.require_vector("the mask", device, vertices).and_then(|()| mask.packed()))
            .transpose()?;
        let is_plain = mask.is_none()
            && x.len() == vertices
            && !operations.is_some_and(|operations| operations[0].can_fail(kind(element)));
        let (merge_path, classes);
        let plan = if is_plain && takes_merge_path(device, vertices, self.edge_count()) {
            merge_path =
                self.derive(|csr| RowPlan::by_merge_path(&csr.offsets, csr.edges()).map(MergePath))?;
            &merge_path.0
        } else {
            classes = self.derive(|csr| RowPlan::new(&csr.offsets))?;
            &*classes
        };
        let y = plan.by_columns(&widened(x)?, |values, output| {
            multiply(
                plan,
                &Terms { values, targets: Some(&self.csr.targets), weights, mask: mask.as_ref() },
                output,
            )
        })?;
        if operations.is_some_and(|[_, multiply]| multiply == Operation::Extend) {
            let bits = y.buffer.clone().reinterpreted(element.bits());
            if let Some(index) = find(&bits, greatest_bits(element) - 1)? {
                return Err(Error::Overflow {
                    what: "distance",
                    position: position(&y.shape, index),
                    element,
                });
            }
        }
        rounded(y, element)
    }
}
