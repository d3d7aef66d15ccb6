//! The library's enums as Python's strings: each variant's name in snake case.

use std::fmt::Debug;

use crate::error::{Failure, Result};

pub fn name(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// The variant that the `option` names.
pub fn choose<T: Debug + Copy>(option: &str, given: &str, variants: &[T]) -> Result<T> {
    variants.iter().copied().find(|variant| name(variant) == given).ok_or_else(|| {
        let known: Vec<_> = variants.iter().map(|variant| format!("'{}'", name(variant))).collect();
        Failure::value(format!("{option} is '{given}', but must be one of {}", known.join(", ")))
    })
}

/// As [`choose`], for an option that may be left to the library.
pub fn choose_any<T: Debug + Copy>(option: &str, given: Option<&str>, variants: &[T]) -> Result<Option<T>> {
    given.map(|given| choose(option, given, variants)).transpose()
}

/// Lets a builder take an option that may be absent.
pub trait Maybe: Sized {
    fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<T> Maybe for T {}
