//! Advice for a file that starts as another format does. The first bytes never choose a reader.

use crate::TableOptions;
use crate::error::Fault;

/// How packed files start, with their extensions.
pub(super) const PACKINGS: [(&[u8], &str); 4] =
    [(b"\x1f\x8b", "gz"), (b"\x28\xb5\x2f\xfd", "zst"), (b"BZh91AY&SY", "bz2"), (b"\xfd7zXZ\0", "xz")];

/// How binary tables start, with what they are and their formats' names.
const TABLES: [(&[u8], &str, &str); 4] = [
    (b"PAR1\x15", "a Parquet file", "parquet"),
    (b"ARROW1\0", "an Arrow file", "arrow"),
    (b"\xff\xff\xff\xff", "an Arrow stream", "arrow"),
    (b"\x93NUMPY", "a NumPy array", "npy"),
];

/// What to do with a file that starts with these bytes, if they are not text.
pub(crate) fn advice(start: &[u8], options: &TableOptions) -> Option<Fault> {
    let (flag, head) = (options.flag("format"), &start[..start.len().min(1 << 12)]);
    let has = |name: &[u8]| memchr::memmem::find(head, name).is_some();
    let cause = if let Some((_, packing)) = PACKINGS.iter().find(|(magic, _)| start.starts_with(magic)) {
        format!("the input is compressed; add .{packing} to its name, or unpack it")
    } else if let Some((_, what, name)) = TABLES.iter().find(|(magic, ..)| start.starts_with(magic)) {
        format!("this is {what}; say {flag} {name}")
    } else if start.starts_with(b"PK\x03\x04") {
        match () {
            () if has(b"xl/") || has(b"docProps/") || has(b"[Content_Types]") => {
                format!("this is a spreadsheet; say {flag} xlsx")
            }
            () if has(b".npy") => format!("this is a NumPy archive; say {flag} npz"),
            () if has(b"opendocument") => "this is an OpenDocument file; save it as .xlsx or CSV".to_owned(),
            () => "this is a zip archive; add .zip to its name, or unpack it".to_owned(),
        }
    } else if start.starts_with(b"\xd0\xcf\x11\xe0") {
        "this is an old or a protected Office document; save it as .xlsx without a password, or as CSV"
            .to_owned()
    } else if start.get(257..).is_some_and(|header| header.starts_with(b"ustar")) && start.contains(&0) {
        "this is a tar archive; unpack it".to_owned()
    } else {
        return None;
    };
    Some(Fault::format(cause))
}

/// The fault of a file that does not start as `what` does.
pub(crate) fn wrong_format(start: &[u8], what: &str, options: &TableOptions) -> Fault {
    advice(start, options).unwrap_or_else(|| match start {
        [] => Fault(crate::ErrorKind::Truncated, "the file is empty".to_owned()),
        _ => Fault::format(format!(
            "this is not {what}; if it is a table of text, say {} csv",
            options.flag("format")
        )),
    })
}
