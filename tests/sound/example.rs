//! The `tape` example, on WAV files that are put together byte by byte.

#[path = "../../examples/tape.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod program;

use std::fs;
use std::path::Path;

use crate::signals::{is_silent, pitch, sweep};

const RATE: u32 = 11_025;
const SECOND: usize = RATE as usize;
const PCM: u16 = 1;
const FLOAT: u16 = 3;

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

/// A sweep. The format is extensible if it has `valid_bits`.
fn wav(tag: u16, bits: u16, valid_bits: Option<u16>, channels: u16, len: usize) -> Vec<u8> {
    let align = channels * bits.div_ceil(8);
    let mut format = [valid_bits.map_or(tag, |_| 0xfffe), channels].map(u16::to_le_bytes).concat();
    format.extend([RATE, RATE * u32::from(align)].map(u32::to_le_bytes).concat());
    format.extend([align, bits].map(u16::to_le_bytes).concat());
    if let Some(valid_bits) = valid_bits {
        format.extend([22, valid_bits, 0, 0, tag].map(u16::to_le_bytes).concat());
        format.extend([0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71]);
    } else if channels == 2 {
        // Many programs write the length of an extension that is not there.
        format.extend([0, 0]);
    }
    let mut data = Vec::new();
    for value in (0..len).map(|i| sweep(i as f64 / f64::from(RATE))) {
        let word =
            if tag == FLOAT { value.to_bits() } else { (value * 2e0f32.powi(31)) as i32 as u32 };
        data.extend(
            word.to_le_bytes()[4 - usize::from(bits.div_ceil(8))..].repeat(channels.into()),
        );
    }
    let extra = [chunk(b"LIST", b"odd"), chunk(b"fact", &[0; 8])].concat();
    let body =
        [b"WAVE".to_vec(), chunk(b"fmt ", &format), extra.clone(), chunk(b"data", &data), extra];
    chunk(b"RIFF", &body.concat())
}

/// The first channel of the example's output.
fn convert(name: &str, file: &[u8]) -> Result<Vec<f32>, String> {
    let [input, output] = ["in", "out"]
        .map(|end| Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("tape-{name}-{end}.wav")));
    fs::write(&input, file).unwrap();
    program::run(&[input.into(), output.clone().into()]).map_err(|error| error.to_string())?;
    let mut reader = hound::WavReader::open(output).unwrap();
    let spec = reader.spec();
    assert_eq!((spec.bits_per_sample, spec.sample_rate, reader.duration()), (16, RATE, 4 * RATE));
    let samples = reader.samples::<i16>().step_by(spec.channels.into());
    Ok(samples.map(|sample| f32::from(sample.unwrap()) / 32_768.0).collect())
}

#[test]
fn every_ordinary_format_plays_rewinds_and_plays_on() {
    let plain =
        [12, 16, 20, 24, 32].map(|bits| (PCM, bits, None)).into_iter().chain([(FLOAT, 32, None)]);
    let extensible = [(PCM, 24, Some(24)), (PCM, 32, Some(24)), (FLOAT, 32, Some(32))];
    for (tag, bits, valid_bits) in plain.chain(extensible) {
        for channels in [1, 2] {
            let heard =
                convert("format", &wav(tag, bits, valid_bits, channels, 3 * SECOND)).unwrap();
            let plays = |at: usize, from: usize| {
                (heard[at] - sweep(from as f64 / f64::from(RATE))).abs() < 1e-4
            };
            assert!((0..2 * SECOND).all(|i| plays(i, i)), "{tag} {bits} {valid_bits:?}");
            assert!((3 * SECOND + 400..4 * SECOND).all(|i| plays(i, i - 2 * SECOND)));
            for (start, expected) in [(SECOND * 9 / 4, 425.0), (SECOND * 11 / 4, 325.0)] {
                assert!((pitch(&heard[start..][..SECOND / 4], RATE) - expected).abs() < 5.0);
            }
        }
    }
}

#[test]
fn short_input_is_followed_by_silence() {
    for len in [0, SECOND / 2] {
        let heard = convert("short", &wav(PCM, 16, None, 1, len)).unwrap();
        assert!(is_silent(&heard[len..]));
        assert_eq!(is_silent(&heard), len == 0);
    }
}

#[test]
fn unreadable_input_names_its_cause() {
    let good = wav(PCM, 16, None, 2, 100);
    for (file, cause) in [
        (&b""[..], "not a WAV file"),
        (b"OggS and then some", "not a WAV file"),
        (&good[..38], "no data chunk"),
        (&good[..200], "cut short in its \"data\" chunk"),
        (&wav(7, 8, None, 1, 100), "encoding"),
        (&wav(PCM, 16, None, 6, 100), "1 or 2 channels, not 6"),
    ] {
        let message = convert("bad", file).unwrap_err();
        assert!(message.contains(cause) && message.contains("tape-bad-in.wav"), "{message}");
    }
    let message = |args: &[_]| program::run(args).unwrap_err().to_string();
    assert!(message(&[]).starts_with("usage"));
    assert!(
        message(&["absent.wav".into(), "out.wav".into()]).starts_with("cannot read absent.wav")
    );
}
