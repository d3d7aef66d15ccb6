//! Runs kernels, and compares them lane by lane with Rust at every vector width.

use std::fmt::Debug;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use cubecl::prelude::*;
use cubecl::server::Handle;
use tutte_cpu::{CpuDevice, CpuRuntime};

pub type Cpu = CpuRuntime;
pub type Client = ComputeClient<Cpu>;

pub const ONE: CubeDim = CubeDim::new_single();

/// Scalars, part of a register, one register, and several.
pub const WIDTHS: [usize; 5] = [1, 2, 4, 8, 16];

/// The client, and a turn with it: the server keeps one failure for all threads.
pub fn client() -> (Client, MutexGuard<'static, ()>) {
    static TURN: Mutex<()> = Mutex::new(());
    (Cpu::client(&CpuDevice), TURN.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn cubes(count: usize) -> CubeCount {
    CubeCount::new_1d(count as u32)
}

/// A buffer and its length.
pub struct Data(pub Handle, pub usize);

impl Data {
    pub fn new<T: Pod>(client: &Client, values: &[T]) -> Self {
        Self(client.create_from_slice(bytemuck::cast_slice(values)), values.len())
    }

    pub fn zeros<T: Pod>(client: &Client, len: usize) -> Self {
        Self::new(client, &vec![T::zeroed(); len])
    }

    pub fn arg(&self) -> ArrayArg<Cpu> {
        // SAFETY: the buffer was made from this many elements.
        unsafe { ArrayArg::from_raw_parts(self.0.clone(), self.1) }
    }

    pub fn read<T: Pod>(&self, client: &Client) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&client.read_one(self.0.clone()).unwrap())
    }
}

/// Checks `launch`, given a width and the arrays a, b and output, on every pair of `values`.
#[track_caller]
pub fn check_pairs<T: Pod + Debug, U: Pod + Debug>(
    name: &str,
    values: &[T],
    launch: impl Fn(&Client, CubeCount, usize, [ArrayArg<Cpu>; 3]),
    expected: impl Fn(T, T) -> U,
    same: impl Fn(U, U) -> bool,
) {
    let (client, _turn) = client();
    let pairs = values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)));
    let (a, b): (Vec<T>, Vec<T>) = pairs.cycle().take(values.len().pow(2).next_multiple_of(16)).unzip();
    let inputs = [Data::new(&client, &a), Data::new(&client, &b)];
    for width in WIDTHS {
        let output = Data::zeros::<U>(&client, a.len());
        launch(&client, cubes(a.len() / width), width, [inputs[0].arg(), inputs[1].arg(), output.arg()]);
        for ((&a, &b), got) in a.iter().zip(&b).zip(output.read::<U>(&client)) {
            let want = expected(a, b);
            let ty = std::any::type_name::<T>();
            assert!(same(got, want), "{name} on {ty} × {width}: {a:?}, {b:?} gave {got:?}, not {want:?}");
        }
    }
}

/// `a % b`, which cubecl has only for scalars.
#[cube]
pub fn modulo_lanes<T: Numeric, N: Size>(a: Vector<T, N>, b: Vector<T, N>) -> Vector<T, N> {
    let mut rest = a;
    #[unroll]
    for lane in 0..a.size() {
        rest[lane] = a[lane] % b[lane];
    }
    rest
}

/// Equal as Rust prints them: NaN is NaN, and zero has a sign.
pub fn identical<T: Debug>(a: T, b: T) -> bool {
    format!("{a:?}") == format!("{b:?}")
}

/// A test of one operation on vectors `a` and `b` of `T`, for each of some types. The kernel is
/// generic, so it is built once; in the Rust expression `T` is each type in turn.
macro_rules! operation {
    ($name:ident: $bound:ident [$($ty:ident),+] -> $out:ident, $values:ident, |$a:ident, $b:ident| $kernel:block, $rust:expr) => {
        $crate::harness::operation!($name: $bound [$($ty),+] -> $out, $values, |$a, $b| $kernel, $rust, $crate::harness::identical);
    };
    ($name:ident: $bound:ident [$($ty:ident),+] -> $out:ident, $values:ident, |$a:ident, $b:ident| $kernel:block, $rust:expr, $same:expr) => {
        #[allow(unused_variables, unused_braces, reason = "some operations have one operand")]
        mod $name {
            use super::*;

            #[cube(launch)]
            fn kernel<T: $bound, N: Size>(
                a: &Array<Vector<T, N>>,
                b: &Array<Vector<T, N>>,
                output: &mut Array<Vector<$out, N>>,
                #[define(T)] _element: StorageType,
            ) {
                let $a = a[ABSOLUTE_POS];
                let $b = b[ABSOLUTE_POS];
                output[ABSOLUTE_POS] = $kernel;
            }

            #[test]
            fn agrees_with_rust() {$({
                type T = $ty;
                let element = T::as_type_native_unchecked().storage_type();
                $crate::harness::check_pairs::<T, $out>(
                    stringify!($name),
                    &$values!($ty),
                    |client, count, width, [a, b, output]| kernel::launch(client, count, $crate::harness::ONE, width, a, b, output, element),
                    |$a, $b| $rust,
                    $same,
                );
            })+}
        }
    };
}
pub(crate) use operation;

macro_rules! integers {
    ($ty:ident) => {{
        let (bits, mixed) = ($ty::BITS as $ty, 0x9e37_79b9_7f4a_7c15_u64);
        [
            0,
            1,
            2,
            3,
            7,
            bits - 1,
            bits,
            bits + 1,
            !0,
            !1,
            !6,
            $ty::MIN,
            $ty::MIN + 1,
            $ty::MAX,
            $ty::MAX / 2 + 1,
            mixed as $ty,
            (mixed >> 3) as $ty,
        ]
    }};
}
pub(crate) use integers;

macro_rules! floats {
    ($ty:ident) => {{
        let positive: [$ty; 17] = [
            0.0,
            0.3,
            0.5,
            1.0,
            1.5,
            2.5,
            7.0,
            127.9,
            256.0,
            40_000.7,
            2_147_483_648.0,
            4_294_967_296.0,
            1.9e19,
            $ty::MIN_POSITIVE,
            $ty::MIN_POSITIVE / 8.0,
            $ty::MAX,
            $ty::INFINITY,
        ];
        [&positive[..], &positive.map(|value| -value), &[$ty::NAN]].concat()
    }};
}
pub(crate) use floats;
