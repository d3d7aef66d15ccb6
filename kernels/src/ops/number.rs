//! Arithmetic and order on the bits `K` of a number of any type.
//!
//! Shader compilers may assume that floats are finite, drivers may flush subnormal ones, and signed overflow is
//! undefined in CUDA. So only float arithmetic uses the float type `F`, and all else is done on unsigned bits.

use cubecl::prelude::*;

/// What a number's bits stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberKind {
    Unsigned,
    Signed,
    Float,
}

/// A function of two numbers. A comparison gives the whole number 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// These two give NaN if either number is NaN.
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    /// The second number.
    Second,
    /// The number 1 if neither is zero, and else 0.
    And,
    /// A weight plus a distance. The greatest value stays, and any other sum stops just below it.
    Extend,
}

/// How a type of 32 or 64 bits encodes its numbers.
#[derive(CubeLaunch, CubeType)]
pub struct Encoding {
    /// The highest bit.
    pub sign: InputScalar,
    /// The bits of infinity, or of the greatest whole number.
    pub greatest: InputScalar,
    /// The bits of 1.
    pub one: InputScalar,
    #[cube(comptime)]
    pub kind: NumberKind,
}

/// A result's bits, which have wrapped if it `failed`: by overflow, or by a whole division by zero.
#[derive(CubeType)]
pub struct Checked<K: Int> {
    pub bits: K,
    pub failed: bool,
}

#[cube]
pub fn is_zero<K: Int>(bits: K, encoding: &Encoding) -> bool {
    if comptime!(encoding.kind == NumberKind::Float) {
        bits << K::new(1) == K::new(0)
    } else {
        bits == K::new(0)
    }
}

#[cube]
pub fn is_nan<K: Int>(bits: K, encoding: &Encoding) -> bool {
    let mut is_nan = false;
    if comptime!(encoding.kind == NumberKind::Float) {
        is_nan = bits & !encoding.sign.get::<K>() > encoding.greatest.get::<K>();
    }
    is_nan
}

/// A key that ascends as numbers do. Both zeros have one key, and every NaN has the greatest.
#[cube]
pub fn order_key<K: Int>(bits: K, encoding: &Encoding) -> K {
    let sign = encoding.sign.get::<K>();
    let mut key = bits;
    if comptime!(encoding.kind == NumberKind::Signed) {
        key = bits ^ sign;
    } else if comptime!(encoding.kind == NumberKind::Float) {
        key = select(is_nan::<K>(bits, encoding), sign | !sign, select(bits > sign, !bits, bits | sign));
    }
    key
}

/// A key that is least for the number that [`Operation::Min`] or [`Operation::Max`] picks.
#[cube]
pub fn extreme_key<K: Int>(bits: K, encoding: &Encoding, #[comptime] operation: Operation) -> K {
    let key = order_key::<K>(bits, encoding);
    if comptime!(operation == Operation::Max) {
        !key
    } else {
        select(is_nan::<K>(bits, encoding), K::new(0), key)
    }
}

#[cube]
fn on_floats<K: Int, F: Float>(a: K, b: K, #[comptime] operation: Operation) -> K {
    let x = F::reinterpret(a);
    let y = F::reinterpret(b);
    K::reinterpret(match comptime!(operation) {
        Operation::Subtract => x - y,
        Operation::Multiply => x * y,
        Operation::Divide => x / y,
        _ => x + y,
    })
}

/// A product, or a quotient that is rounded toward zero.
#[cube]
fn scale_whole<K: Int>(a: K, b: K, encoding: &Encoding, #[comptime] operation: Operation) -> Checked<K> {
    let zero = K::new(0);
    let sign = encoding.sign.get::<K>();
    let mut x = a;
    let mut y = b;
    let mut is_negative = false;
    if comptime!(encoding.kind == NumberKind::Signed) {
        x = select(a >= sign, zero - a, a);
        y = select(b >= sign, zero - b, b);
        is_negative = a ^ b >= sign;
    }
    let most = encoding.greatest.get::<K>() + select(is_negative, K::new(1), zero);
    let mut magnitude = x * y;
    let mut failed = false;
    if comptime!(operation == Operation::Divide) {
        magnitude = x / max(y, K::new(1));
        failed = y == zero || magnitude > most;
    } else if (x | y) >> K::new(15) != zero {
        // Only large factors pay for this division.
        failed = x > most / max(y, K::new(1)) && y != zero;
    }
    Checked::<K> { bits: select(is_negative, zero - magnitude, magnitude), failed }
}

#[cube]
fn arithmetic<K: Int, F: Float>(
    a: K,
    b: K,
    encoding: &Encoding,
    #[comptime] operation: Operation,
) -> Checked<K> {
    let is_signed = comptime!(encoding.kind == NumberKind::Signed);
    let sign = encoding.sign.get::<K>();
    if comptime!(encoding.kind == NumberKind::Float) {
        Checked::<K> { bits: on_floats::<K, F>(a, b, operation), failed: false }
    } else if comptime!(operation == Operation::Add) {
        let bits = a + b;
        Checked::<K> { bits, failed: if is_signed { (a ^ bits) & (b ^ bits) >= sign } else { bits < a } }
    } else if comptime!(operation == Operation::Subtract) {
        let bits = a - b;
        Checked::<K> { bits, failed: if is_signed { (a ^ b) & (a ^ bits) >= sign } else { a < b } }
    } else {
        scale_whole::<K>(a, b, encoding, operation)
    }
}

#[cube]
fn compare<K: Int>(a: K, b: K, encoding: &Encoding, #[comptime] operation: Operation) -> K {
    let x = order_key::<K>(a, encoding);
    let y = order_key::<K>(b, encoding);
    let are_numbers = !is_nan::<K>(a, encoding) && !is_nan::<K>(b, encoding);
    let holds = match comptime!(operation) {
        Operation::Less => are_numbers && x < y,
        Operation::LessEqual => are_numbers && x <= y,
        Operation::Equal => are_numbers && x == y,
        _ => !are_numbers || x != y,
    };
    select(holds, K::new(1), K::new(0))
}

#[cube]
fn extend<K: Int, F: Float>(weight: K, distance: K, encoding: &Encoding) -> K {
    let greatest = encoding.greatest.get::<K>();
    let sum = arithmetic::<K, F>(weight, distance, encoding, Operation::Add);
    let is_too_far = sum.failed || sum.bits == greatest;
    select(distance == greatest, greatest, select(is_too_far, greatest - K::new(1), sum.bits))
}

/// The result of an operation that is known at compile time.
#[cube]
pub fn apply<K: Int, F: Float>(
    a: K,
    b: K,
    encoding: &Encoding,
    #[comptime] operation: Operation,
) -> Checked<K> {
    if comptime!(operation.is_arithmetic()) {
        arithmetic::<K, F>(a, b, encoding, operation)
    } else {
        let bits = if comptime!(operation.is_comparison()) {
            compare::<K>(a, b, encoding, operation)
        } else if comptime!(operation == Operation::Second) {
            b
        } else if comptime!(operation == Operation::And) {
            select(is_zero::<K>(a, encoding) || is_zero::<K>(b, encoding), K::new(0), encoding.one.get::<K>())
        } else if comptime!(operation == Operation::Extend) {
            extend::<K, F>(a, b, encoding)
        } else {
            select(extreme_key::<K>(b, encoding, operation) < extreme_key::<K>(a, encoding, operation), b, a)
        };
        Checked::<K> { bits, failed: false }
    }
}

impl Operation {
    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual | Self::Less | Self::LessEqual)
    }

    /// Whether a result of this kind can have failed.
    pub fn can_fail(self, kind: NumberKind) -> bool {
        self.is_arithmetic() && kind != NumberKind::Float
    }
}
