//! Decodes an Arrow IPC file or stream. Columns that are not compressed are used where they lie.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::{FileDecoder, StreamReader, read_footer_length};
use arrow_ipc::{Block, root_as_footer, root_as_message};
use arrow_schema::{ArrowError, Schema, SchemaRef};
use bytes::Bytes;
use rayon::prelude::*;

use super::Decoded;
use crate::error::Fault;
use crate::source::{guarded, require_plausible_size};

const WHAT: &str = "Arrow IPC";
const FILE_MARK: &[u8] = b"ARROW1";
/// What each message starts with, before its length.
const MESSAGE_MARK: [u8; 4] = [0xff; 4];

pub(super) fn is_ipc(bytes: &[u8]) -> bool {
    bytes.starts_with(FILE_MARK) || bytes.starts_with(&MESSAGE_MARK)
}

fn damaged() -> ArrowError {
    ArrowError::IpcError("it is damaged or truncated".to_owned())
}

/// Decodes the columns that are `wanted`, which ascend.
pub(super) fn decode(bytes: Bytes, wanted: impl Fn(&Schema) -> Vec<usize>) -> Result<Decoded, Fault> {
    let (stored, batches) = if bytes.starts_with(FILE_MARK) { file(bytes.into())? } else { stream(&bytes)? };
    Decoded::of_batches(WHAT, &stored, &batches, wanted)
}

fn file(bytes: Buffer) -> Result<(SchemaRef, Vec<RecordBatch>), Fault> {
    let (schema, version, [dictionaries, batches]) = guarded(WHAT, || {
        let (rest, trailer) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let start = rest.len().checked_sub(read_footer_length(*trailer)?).ok_or_else(damaged)?;
        let footer = root_as_footer(&rest[start..]).map_err(|_| damaged())?;
        let schema = arrow_ipc::convert::try_fb_to_schema(footer.schema().ok_or_else(damaged)?)?;
        let located = |block: &Block| {
            let length = block.metaDataLength() as usize + block.bodyLength() as usize;
            (*block, bytes.slice_with_length(block.offset() as usize, length))
        };
        let blocks = [footer.dictionaries(), footer.recordBatches()];
        let blocks = blocks.map(|blocks| blocks.into_iter().flatten().map(located).collect::<Vec<_>>());
        Ok::<_, ArrowError>((Arc::new(schema), footer.version(), blocks))
    })?;
    let sizes = dictionaries
        .iter()
        .chain(&batches)
        .map(|(_, message)| measure(message).map(|(_, unpacked)| unpacked));
    require_plausible(sizes.collect(), bytes.len())?;
    let mut decoder = FileDecoder::new(schema.clone(), version);
    guarded(WHAT, || {
        dictionaries.iter().try_for_each(|(block, message)| decoder.read_dictionary(block, message))
    })?;
    let decode =
        |(block, message): &(Block, Buffer)| guarded(WHAT, || decoder.read_record_batch(block, message));
    let batches = batches.par_iter().map(decode).collect::<Result<Vec<_>, _>>()?;
    Ok((schema, batches.into_iter().flatten().collect()))
}

fn stream(bytes: &[u8]) -> Result<(SchemaRef, Vec<RecordBatch>), Fault> {
    let mut rest = bytes;
    let sizes = std::iter::from_fn(|| {
        let is_end = rest.is_empty() || rest.get(4..8) == Some(&[0; 4]);
        (!is_end)
            .then(|| measure(rest).and_then(|(length, unpacked)| rest.split_off(..length).map(|_| unpacked)))
    });
    require_plausible(sizes.collect(), bytes.len())?;
    guarded(WHAT, || {
        let reader = StreamReader::try_new(bytes, None)?;
        Ok::<_, ArrowError>((reader.schema(), reader.collect::<Result<_, _>>()?))
    })
}

/// The length of the message that `bytes` start with, and what its compressed buffers claim to unpack to.
fn measure(bytes: &[u8]) -> Option<(usize, u64)> {
    let (length, rest) = bytes.strip_prefix(&MESSAGE_MARK).unwrap_or(bytes).split_first_chunk()?;
    let (header, body) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let message = root_as_message(header).ok()?;
    let batch = message.header_as_record_batch().or_else(|| message.header_as_dictionary_batch()?.data());
    let buffers = batch.filter(|batch| batch.compression().is_some()).and_then(|batch| batch.buffers());
    let mut unpacked = 0u64;
    for buffer in buffers.into_iter().flatten().filter(|buffer| buffer.length() > 0) {
        let claim = body.get(usize::try_from(buffer.offset()).ok()?..)?.first_chunk()?;
        unpacked = unpacked.saturating_add(i64::from_le_bytes(*claim).max(0) as u64);
    }
    Some(((bytes.len() - body.len()).checked_add(message.bodyLength().try_into().ok()?)?, unpacked))
}

/// The decoder takes memory on a buffer's word, so those claims are held to the limit first.
fn require_plausible(claims: Option<Vec<u64>>, packed: usize) -> Result<(), Fault> {
    let claims = guarded(WHAT, || claims.ok_or_else(damaged))?;
    Ok(require_plausible_size(claims.into_iter().fold(0, u64::saturating_add), packed as u64)?)
}
