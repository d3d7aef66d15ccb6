//! The graph formats that have a specification. Nothing is allocated on a header's word: arrays grow with what the
//! file really holds.

pub(crate) mod dimacs;
pub(crate) mod graphml;
pub(crate) mod inline;
pub(crate) mod labelled;
pub(crate) mod lad;
pub(crate) mod matrix_market;
pub(crate) mod metis;
pub(crate) mod sparse;
pub(crate) mod tntp;
