//! Answers on the host, whose duals and totals are held in wide types until they are uploaded.

use tutte_kernels::algorithms::assign::status;

use super::UNMATCHED;
use super::solve::{SolveOptions, Solved};
use crate::costs::{self, Number};
use crate::device::Buffer;
use crate::{Device, Error, Result};

/// The answers for some problems. Each side's vector holds all the problems end to end.
pub(super) struct Answers {
    pub mates: [Vec<i32>; 2],
    pub duals: [Vec<Number>; 2],
    pub totals: Vec<Number>,
    pub statuses: Vec<u32>,
}

impl Answers {
    pub fn download(solved: &Solved) -> Result<Self> {
        Ok(Self {
            mates: [solved.mates[0].to_vec()?, solved.mates[1].to_vec()?],
            duals: [costs::download(&solved.duals[0])?, costs::download(&solved.duals[1])?],
            totals: costs::download(&solved.totals)?,
            statuses: solved.statuses.to_vec()?,
        })
    }

    pub fn blank([problems, rows, columns]: [usize; 3], zero: Number) -> Self {
        Self {
            mates: [rows, columns].map(|side| vec![UNMATCHED; problems * side]),
            duals: [rows, columns].map(|side| vec![zero; problems * side]),
            totals: vec![zero; problems],
            statuses: vec![status::COARSE; problems],
        }
    }

    /// Uploads the answers for costs of this shape. Unless they may saturate, it refuses a total or a dual that is past its type's range.
    pub fn upload(&self, device: &Device, shape: &[usize], question: &SolveOptions) -> Result<Solved> {
        let element = question.total;
        for (what, numbers) in [
            ("the best total cost", &self.totals),
            ("a row's dual", &self.duals[0]),
            ("a column's dual", &self.duals[1]),
        ] {
            if let Some(place) = numbers.iter().position(|number| !question.saturate && !number.fits(element))
            {
                let problem = (shape.len() == 3).then_some(place / (numbers.len() / self.totals.len()));
                return Err(Error::TotalRange { what, problem, element });
            }
        }
        let upload = |numbers: &[Number]| costs::upload(device, element, numbers);
        Ok(Solved {
            mates: [Buffer::from_slice(device, &self.mates[0])?, Buffer::from_slice(device, &self.mates[1])?],
            duals: [upload(&self.duals[0])?, upload(&self.duals[1])?],
            totals: upload(&self.totals)?,
            statuses: Buffer::from_slice(device, &self.statuses)?,
        })
    }
}
