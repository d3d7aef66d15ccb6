//! Plane operations, for a plane of one lane.

use cubecl_core::ir::{ConstantValue, ElemType, Plane, Variable};

use super::pack::Pack;
use super::{Lowering, Result};

impl Lowering<'_> {
    pub(super) fn plane(&mut self, operation: &Plane, out: Variable) -> Result<Pack> {
        let elem = out.elem_type();
        let mut constant = |value| Ok(Pack::scalar(elem, self.constant(ConstantValue::UInt(value), elem)?));
        match operation {
            Plane::Elect | Plane::ExclusiveProd(_) => constant(1),
            Plane::ExclusiveSum(_) => constant(0),
            Plane::All(own)
            | Plane::Any(own)
            | Plane::Sum(own)
            | Plane::InclusiveSum(own)
            | Plane::Prod(own)
            | Plane::InclusiveProd(own)
            | Plane::Min(own)
            | Plane::Max(own) => self.read(own.input),
            Plane::Broadcast(own)
            | Plane::Shuffle(own)
            | Plane::ShuffleXor(own)
            | Plane::ShuffleUp(own)
            | Plane::ShuffleDown(own) => self.read(own.lhs),
            Plane::Ballot(own) => {
                let mut words = vec![constant(0)?.parts[0]; out.vector_size()];
                let vote = self.read_as(own.input, ElemType::Bool, 1)?;
                words[0] = self.convert(vote, elem, 1)?.parts[0];
                self.join(elem, words)
            }
        }
    }
}
