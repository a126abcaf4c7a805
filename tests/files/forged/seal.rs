//! Gets an altered file past its checksums, to the code behind them.

const START: usize = 12;
const HEAD: usize = 5;
const CHECKSUM: usize = 4;
const END: u8 = 3;

/// Writes each checksum anew. A record that no other follows where it says takes all that is left,
/// so that bytes can be added and removed too.
pub fn seal(bytes: &[u8]) -> Vec<u8> {
    let (mut file, mut checksum) = (Vec::new(), crc32fast::Hasher::new());
    let mut add = |part: &[u8]| {
        checksum.update(part);
        file.extend([part, &checksum.clone().finalize().to_le_bytes()].concat());
    };
    let Some(mut rest) = bytes.get(START + CHECKSUM..) else { return bytes.into() };
    add(&bytes[..START]);
    while let Some((&[kind, a, b, c, d, ..], body)) =
        rest.split_first_chunk::<{ HEAD + CHECKSUM }>()
    {
        let len = u32::from_le_bytes([a, b, c, d]) as usize;
        let next = body.get(len..).and_then(|it| it.get(CHECKSUM..));
        let next = next.filter(|it| matches!(it, [] | [2 | END, ..]));
        let all = body.len().saturating_sub(CHECKSUM + HEAD + 2 * CHECKSUM);
        let payload = &body[..if next.is_some() { len } else { all }];
        add(&[&[kind][..], &(payload.len() as u32).to_le_bytes()].concat());
        add(payload);
        rest = next.unwrap_or(if kind == END {
            &[]
        } else {
            &[END, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
        });
    }
    file
}
