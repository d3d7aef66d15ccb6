//! Large arrays, which all cores fill.

use rayon::prelude::*;

/// An array of zeros whose pages are not yet there. On Linux they are asked to be huge ones, which spares most of the
/// time of first touching them.
pub(crate) fn zeroed<T: bytemuck::Pod>(len: usize) -> Vec<T> {
    let all: Vec<T> = bytemuck::zeroed_vec(len);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let (start, bytes) = (all.as_ptr().cast::<u8>(), size_of_val(&all[..]));
        let skipped = start.align_offset(HUGE_PAGE);
        if bytes > skipped + HUGE_PAGE {
            // SAFETY: the range is whole pages within the array, and this advice changes none of their contents.
            unsafe {
                libc::madvise(
                    start.add(skipped).cast_mut().cast(),
                    (bytes - skipped) / HUGE_PAGE * HUGE_PAGE,
                    libc::MADV_HUGEPAGE,
                )
            };
        }
    }
    all
}

/// Cuts a slice into parts of these lengths, so that each core can fill its own.
pub(crate) fn parts_of<T>(mut all: &mut [T], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.into_iter().filter_map(|length| all.split_off_mut(..length)).collect()
}

/// Joins parts end to end, on all cores. `fill` writes a part into its place.
pub(crate) fn concat<P: Sync, T: bytemuck::Pod + Send>(
    parts: &[P],
    length: impl Fn(&P) -> usize,
    fill: impl Fn(&P, &mut [T]) + Sync,
) -> Vec<T> {
    let mut all = zeroed(parts.iter().map(&length).sum());
    let places = parts_of(&mut all, parts.iter().map(&length));
    parts.par_iter().zip(places).for_each(|(part, place)| fill(part, place));
    all
}
