//! The product's kernels, one for each kind of semiring: compensated floats, Tutte's operations, and a user's own.

use cubecl::prelude::*;

use super::{Fold, RowOutput, Schedule, SparseProduct, reduce_rows, reduce_scalars};
use crate::ops::csr::Csr;
use crate::ops::number::{Encoding, Operation, apply};
use crate::ops::validate::{complement, report};

/// Plus and times, on floats.
#[derive(CubeType)]
struct FloatFold {}

#[cube]
impl<T: Numeric, N: Size> Fold<T, N> for FloatFold {
    fn multiply(_this: &mut Self, rows: &Csr<T>, edge: u32, value: Vector<T, N>) -> Vector<T, N> {
        if comptime!(rows.is_weighted) { value * Vector::<T, N>::new(rows.weight(edge)) } else { value }
    }

    fn add(_this: &mut Self, a: Vector<T, N>, b: Vector<T, N>) -> Vector<T, N> {
        a + b
    }

    fn end_row(_this: &mut Self, _row: usize) {}
}

/// The plus-times product of floats that are not negative, with compensated sums. It does nothing if `halt` has an
/// element and that is not zero.
#[cube(launch_unchecked)]
pub fn spmv_compensated<F: Float, N: Size>(
    schedule: &Schedule,
    product: &SparseProduct<F, N>,
    halt: &Array<F>,
    output: &mut RowOutput<F, N>,
    #[define(F)] _float: StorageType,
) {
    let mut is_wanted = true;
    if halt.len() > 0 {
        is_wanted = halt[0] == F::new(0.0);
    }
    reduce_rows::<F, N, FloatFold>(&mut FloatFold {}, schedule, product, output, is_wanted, true);
}

/// Two [operations](Operation) on the bits of numbers, and the first row in which one failed.
#[derive(CubeType)]
struct OperationFold<F: Float> {
    encoding: Encoding,
    failed: bool,
    bad: u32,
    #[cube(comptime)]
    operations: [Operation; 2],
    #[cube(comptime)]
    float: std::marker::PhantomData<F>,
}

#[cube]
impl<K: Int, F: Float> Fold<K, Const<1>> for OperationFold<F> {
    fn multiply(
        this: &mut Self,
        rows: &Csr<K>,
        edge: u32,
        value: Vector<K, Const<1>>,
    ) -> Vector<K, Const<1>> {
        let weight =
            if comptime!(rows.is_weighted) { rows.weight(edge) } else { this.encoding.one.get::<K>() };
        let result = apply::<K, F>(weight, value[0], &this.encoding, comptime!(this.operations[1]));
        this.failed = this.failed || result.failed;
        Vector::new(result.bits)
    }

    fn add(this: &mut Self, a: Vector<K, Const<1>>, b: Vector<K, Const<1>>) -> Vector<K, Const<1>> {
        let result = apply::<K, F>(a[0], b[0], &this.encoding, comptime!(this.operations[0]));
        this.failed = this.failed || result.failed;
        Vector::new(result.bits)
    }

    fn end_row(this: &mut Self, row: usize) {
        this.bad = max(this.bad, select(this.failed, complement(row), 0u32));
        this.failed = false;
    }
}

/// The product whose ⊕ and ⊗ are the two `operations`. If they can fail, it [reports](crate::ops::validate) the first row
/// in which one does.
#[cube(launch_unchecked)]
pub fn spmv_by_operations<K: Int, F: Float>(
    schedule: &Schedule,
    product: &SparseProduct<K, Const<1>>,
    encoding: Encoding,
    output: &mut RowOutput<K, Const<1>>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] operations: [Operation; 2],
    #[define(K, F)] _types: [StorageType; 2],
) {
    let cube = comptime!(schedule.shape.cube);
    let can_fail = comptime!(operations[0].can_fail(encoding.kind));
    let mut fold = OperationFold::<F> {
        encoding,
        failed: false,
        bad: 0u32,
        operations,
        float: comptime!(std::marker::PhantomData),
    };
    reduce_scalars::<K, OperationFold<F>>(&mut fold, schedule, product, output);
    if can_fail {
        report(findings, 0usize, fold.bad, cube);
    }
}

/// A semiring of your own, for `Graph::spmv`.
///
/// `add` must be associative and commutative, and leave a value as it is when the other is `ZERO`.
#[cube]
pub trait CubeSemiring: 'static + Send + Sync {
    /// The type of the vectors, to which the weights are cast.
    type Value: Numeric;
    /// The result for a vertex with no edges.
    const ZERO: Self::Value;

    /// ⊕, which joins the terms of a vertex's edges.
    fn add(a: Self::Value, b: Self::Value) -> Self::Value;
    /// ⊗, which makes an edge's term from its weight and its target's value.
    fn multiply(weight: Self::Value, value: Self::Value) -> Self::Value;
}

#[derive(CubeType)]
struct SemiringFold<S: CubeSemiring> {
    #[cube(comptime)]
    semiring: std::marker::PhantomData<S>,
}

#[cube]
impl<S: CubeSemiring> Fold<S::Value, Const<1>> for SemiringFold<S> {
    fn multiply(
        _this: &mut Self,
        rows: &Csr<S::Value>,
        edge: u32,
        value: Vector<S::Value, Const<1>>,
    ) -> Vector<S::Value, Const<1>> {
        Vector::new(S::multiply(rows.weight(edge), value[0]))
    }

    fn add(
        _this: &mut Self,
        a: Vector<S::Value, Const<1>>,
        b: Vector<S::Value, Const<1>>,
    ) -> Vector<S::Value, Const<1>> {
        Vector::new(S::add(a[0], b[0]))
    }

    fn end_row(_this: &mut Self, _row: usize) {}
}

/// The product over a user's semiring.
#[cube(launch)]
pub fn spmv_by_semiring<S: CubeSemiring>(
    schedule: &Schedule,
    product: &SparseProduct<S::Value, Const<1>>,
    output: &mut RowOutput<S::Value, Const<1>>,
) {
    let mut fold = SemiringFold::<S> { semiring: comptime!(std::marker::PhantomData) };
    reduce_scalars::<S::Value, SemiringFold<S>>(&mut fold, schedule, product, output);
}
