//! Moves one field of every record to its streams and back. Each function gives the streams that are left.

#[cfg(feature = "write")]
pub(super) fn split_field<'a, const N: usize, const W: usize>(
    records: &[[u8; N]],
    at: usize,
    out: &'a mut [u8],
) -> &'a mut [u8] {
    let (stream, rest) = out.split_at_mut(records.len() * W);
    for (field, record) in stream.chunks_exact_mut(W.max(1)).zip(records) {
        field.copy_from_slice(&record[at..at + W]);
    }
    rest
}

pub(super) fn join_field<'a, const N: usize, const W: usize>(
    streams: &'a [u8],
    records: &mut [[u8; N]],
    at: usize,
) -> &'a [u8] {
    let (stream, rest) = streams.split_at(records.len() * W);
    for (field, record) in stream.chunks_exact(W.max(1)).zip(records) {
        record[at..at + W].copy_from_slice(field);
    }
    rest
}

#[cfg(feature = "write")]
pub(super) fn split_planes<'a, const N: usize>(
    records: &[[u8; N]],
    out: &'a mut [u8],
    field: impl Fn(&[u8; N]) -> [u8; 4],
) -> &'a mut [u8] {
    let (a, out) = out.split_at_mut(records.len());
    let (b, out) = out.split_at_mut(records.len());
    let (c, out) = out.split_at_mut(records.len());
    let (d, rest) = out.split_at_mut(records.len());
    for (i, record) in records.iter().enumerate() {
        [a[i], b[i], c[i], d[i]] = field(record);
    }
    rest
}

pub(super) fn join_planes<'a, const N: usize>(
    streams: &'a [u8],
    records: &mut [[u8; N]],
    set: impl Fn(&mut [u8; N], [u8; 4]),
) -> &'a [u8] {
    let (a, streams) = streams.split_at(records.len());
    let (b, streams) = streams.split_at(records.len());
    let (c, streams) = streams.split_at(records.len());
    let (d, rest) = streams.split_at(records.len());
    for (i, record) in records.iter_mut().enumerate() {
        set(record, [a[i], b[i], c[i], d[i]]);
    }
    rest
}
