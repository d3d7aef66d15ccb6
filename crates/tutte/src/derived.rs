//! What algorithms derive from a graph or a grid, kept so that only the first call pays for it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Device, Result};

/// One value of each type. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Derived(Arc<Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>>);

impl Derived {
    /// The value of type `T`, made on first use. Holding the device keeps two threads from both making it.
    pub fn get<T: Any + Send + Sync>(
        &self,
        device: &Device,
        make: impl FnOnce() -> Result<T> + Send,
    ) -> Result<Arc<T>> {
        let values = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = || values().get(&TypeId::of::<T>()).cloned().and_then(|value| value.downcast().ok());
        if let Some(value) = known() {
            return Ok(value);
        }
        device.exclusive(|| {
            if let Some(value) = known() {
                return Ok(value);
            }
            let value = Arc::new(make()?);
            values().insert(TypeId::of::<T>(), value.clone());
            Ok(value)
        })
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
