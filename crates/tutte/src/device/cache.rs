//! The cache of compiled CUDA and ROCm kernels on disk. It only saves time: its failures never fail a call.
//!
//! cubecl's own cache waits for stale locks and panics when a write fails, yet only it can load a compiled kernel. So
//! cubecl gets a private *journal*, a file in memory that starts with the stored entries. Each entry that it appends
//! for one of our kernels is stored in a file of its own, and a failure to store it is ignored.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use cubecl::config::cache::CacheConfig;
use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};

use super::driver::DriverResult;

/// cubecl reads all entries when a device opens, so the oldest are deleted once there are more bytes than this.
const MOST_BYTES: u64 = 32 << 20;

const EXTENSION: &str = "kernel";

/// The files of cubecl's cache, within a backend's folder.
const JOURNAL: &str = "chunk0.cbor";
const INDEX: &str = "toc.json.log";

/// The cache folder: `TUTTE_CACHE`, or else `tutte` in the user's cache folder. `None` if that variable is empty.
pub(super) fn folder() -> Option<PathBuf> {
    let named = std::env::var_os("TUTTE_CACHE").map(PathBuf::from);
    named.or_else(|| Some(dirs::cache_dir()?.join("tutte"))).filter(|folder| !folder.as_os_str().is_empty())
}

pub(super) struct KernelCache {
    store: PathBuf,
    journal: File,
}

impl KernelCache {
    /// Calls `open`, so that the cubecl client it makes finds the kernels in `folder` compiled by this `toolchain`.
    /// `layout` is the backend's folder below the root of cubecl's cache.
    ///
    /// cubecl's configuration is restored afterwards. If it already names a cache, that one is used in place of ours.
    pub fn around<T>(
        folder: Option<PathBuf>,
        toolchain: &str,
        layout: &str,
        open: impl FnOnce() -> T,
    ) -> (T, Option<Self>) {
        let config = CubeClRuntimeConfig::get();
        let store = folder.filter(|_| config.compilation.cache.is_none()).map(|folder| {
            folder.join(format!("{:016x}", digest(&(env!("CARGO_PKG_VERSION"), layout, toolchain))))
        });
        let Some((cache, root)) = store.and_then(|store| Self::new(store, layout).ok()) else {
            return (open(), None);
        };
        let mut ours = CubeClRuntimeConfig::clone(&config);
        ours.compilation.cache = Some(CacheConfig::File(root.path().to_owned()));
        let _restore = RestoreConfig(config);
        *CubeClRuntimeConfig::storage().lock() = Some(Arc::new(ours));
        // The client keeps the journal open, so the temporary root can be deleted.
        (open(), Some(cache))
    }

    fn new(store: PathBuf, layout: &str) -> io::Result<(Self, tempfile::TempDir)> {
        let root = tempfile::tempdir()?;
        let folder = root.path().join(layout);
        fs::create_dir_all(&folder)?;
        let mut journal = private_journal(&folder)?;
        for entry in stored(&store).unwrap_or_default() {
            journal.write_all(&entry)?;
        }
        Ok((Self { store, journal }, root))
    }

    /// Runs the first launch of a kernel, and stores its code if that was compiled and could be loaded.
    pub fn keeping(cache: Option<&Self>, launch: impl FnOnce() -> DriverResult<()>) -> DriverResult<()> {
        let marked = cache.filter(|cache| (&cache.journal).seek(SeekFrom::End(0)).is_ok());
        launch()?;
        let _ = marked.map(Self::store_new_entry);
        Ok(())
    }

    fn store_new_entry(&self) -> io::Result<()> {
        let mut entry = Vec::new();
        if (&self.journal).read_to_end(&mut entry)? > 0 {
            fs::create_dir_all(&self.store)?;
            let mut file = tempfile::NamedTempFile::new_in(&self.store)?;
            file.write_all(&entry)?;
            file.persist(path_of(&self.store, &entry))?;
        }
        Ok(())
    }
}

struct RestoreConfig(Arc<CubeClRuntimeConfig>);

impl Drop for RestoreConfig {
    fn drop(&mut self) {
        *CubeClRuntimeConfig::storage().lock() = Some(self.0.clone());
    }
}

fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// An entry's name is its checksum.
fn path_of(store: &Path, entry: &[u8]) -> PathBuf {
    store.join(format!("{:016x}.{EXTENSION}", digest(&entry)))
}

/// Reads the newest intact entries, up to `MOST_BYTES`, and deletes the others.
fn stored(store: &Path) -> io::Result<Vec<Vec<u8>>> {
    let described = |file: io::Result<fs::DirEntry>| -> Option<(SystemTime, u64, PathBuf)> {
        let path = file.ok()?.path();
        let facts = path.metadata().ok().filter(|facts| facts.is_file())?;
        (path.extension()? == EXTENSION).then_some((facts.modified().ok()?, facts.len(), path))
    };
    let mut files: Vec<_> = fs::read_dir(store)?.filter_map(described).collect();
    files.sort_unstable();
    let (mut entries, mut room) = (Vec::new(), MOST_BYTES);
    for (_, bytes, path) in files.into_iter().rev() {
        let entry = (bytes <= room).then(|| fs::read(&path).ok()).flatten();
        match entry.filter(|entry| path_of(store, entry) == path) {
            Some(entry) => {
                room -= bytes;
                entries.push(entry);
            }
            None => drop(fs::remove_file(path)),
        }
    }
    Ok(entries)
}

/// Puts a journal in `folder` that no full disk can fail, and an index that cubecl cannot open and so does without.
#[cfg(target_os = "linux")]
fn private_journal(folder: &Path) -> io::Result<File> {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::symlink;

    use nix::sys::memfd::{MFdFlags, memfd_create};
    use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};

    // A limit on files' sizes holds for those in memory too.
    if getrlimit(Resource::RLIMIT_FSIZE)?.0 != RLIM_INFINITY {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let journal = File::from(memfd_create("tutte-kernels", MFdFlags::MFD_CLOEXEC)?);
    symlink(format!("/proc/self/fd/{}", journal.as_raw_fd()), folder.join(JOURNAL))?;
    symlink("missing/index", folder.join(INDEX))?;
    File::options().append(true).open(folder.join(JOURNAL)).map(|_| journal)
}

/// Puts a journal in `folder`, and an index that cubecl cannot open and so does without.
#[cfg(windows)]
fn private_journal(folder: &Path) -> io::Result<File> {
    /// The journal is on disk, so a disk that is nearly full means no cache.
    const SPARE_BYTES: u64 = 8 * MOST_BYTES;

    tempfile::tempfile_in(folder)?.set_len(SPARE_BYTES)?;
    fs::create_dir(folder.join(INDEX))?;
    File::options().read(true).append(true).create_new(true).open(folder.join(JOURNAL))
}

/// CUDA and ROCm run on no other system.
#[cfg(not(any(target_os = "linux", windows)))]
fn private_journal(_: &Path) -> io::Result<File> {
    let _ = (JOURNAL, INDEX);
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(all(test, any(target_os = "linux", windows)))]
mod tests {
    use cubecl::cache::CacheOption;
    use cubecl::compilation_cache::CompilationCache;

    use super::*;

    /// Opens the cache as cubecl's CUDA runtime does, and asks for kernel 7, which compiles to `code`.
    fn load(folder: &Path, toolchain: &str, code: &str, outcome: DriverResult<()>) -> String {
        let (mut theirs, ours) =
            KernelCache::around(Some(folder.to_owned()), toolchain, "cuda/0.10.0/ptx", || {
                let root = CubeClRuntimeConfig::get().compilation.cache.as_ref().unwrap().root();
                CompilationCache::<u64, String>::new("ptx", CacheOption::default().name("cuda").root(root))
            });
        assert!(CubeClRuntimeConfig::get().compilation.cache.is_none());
        let launched = KernelCache::keeping(ours.as_ref(), || {
            if theirs.get(&7).is_none() {
                theirs.insert(7, code.to_owned()).unwrap();
            }
            outcome.clone()
        });
        assert_eq!(launched, outcome);
        theirs.get(&7).unwrap().clone()
    }

    /// One test, since cubecl's configuration is the process's.
    #[test]
    fn the_cache_only_saves_time() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        assert_eq!(load(folder, "13.0", "unloadable", Err("no".to_owned())), "unloadable");
        assert_eq!(load(folder, "13.0", "first", Ok(())), "first");
        assert_eq!(load(folder, "13.0", "second", Ok(())), "first");

        let only = |folder: &Path| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
        let entry = only(&only(folder));
        let mut bytes = fs::read(&entry).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(&entry, bytes).unwrap();
        assert_eq!(load(folder, "13.0", "after damage", Ok(())), "after damage");
        assert_eq!(load(folder, "12.9", "another compiler's", Ok(())), "another compiler's");

        let no_folder = folder.join("file");
        fs::write(&no_folder, "").unwrap();
        assert_eq!(load(&no_folder, "13.0", "not stored", Ok(())), "not stored");

        let mut own = CubeClRuntimeConfig::default();
        own.compilation.cache = Some(CacheConfig::File(folder.join("own")));
        let _restore = RestoreConfig(CubeClRuntimeConfig::get());
        *CubeClRuntimeConfig::storage().lock() = Some(Arc::new(own));
        let root = || CubeClRuntimeConfig::get().compilation.cache.as_ref().unwrap().root();
        let (used, ours) = KernelCache::around(Some(folder.to_owned()), "13.0", "cuda/0.10.0/ptx", root);
        assert!(used == folder.join("own") && ours.is_none());
    }
}
