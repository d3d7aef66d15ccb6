//! What algorithms derive from a graph or a grid, kept so that only the first call pays for it.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Device, Result};

/// One value of each type. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Derived(Arc<Mutex<Values>>);

type Values = HashMap<TypeId, Arc<dyn Any + Send + Sync>>;

impl Derived {
    /// The value of type `T`, made on first use. Holding the device keeps two threads from both making it.
    pub fn get<T: Any + Send + Sync>(
        &self,
        device: &Device,
        make: impl FnOnce() -> Result<T> + Send,
    ) -> Result<Arc<T>> {
        if let Some(value) = self.known() {
            return Ok(value);
        }
        device.exclusive(|| {
            if let Some(value) = self.known() {
                return Ok(value);
            }
            Ok(self.keep(make()?))
        })
    }

    pub fn keep<T: Any + Send + Sync>(&self, value: T) -> Arc<T> {
        let value = Arc::new(value);
        self.values().insert(TypeId::of::<T>(), value.clone());
        value
    }

    /// The value of type `T`, if it has been made.
    pub fn known<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.values().get(&TypeId::of::<T>()).cloned()?.downcast().ok()
    }

    fn values(&self) -> MutexGuard<'_, Values> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
