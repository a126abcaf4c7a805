//! `tape IN.wav OUT.wav` plays IN for two seconds, rewinds for one, and plays on for one.

use std::error::Error;
use std::ffi::OsString;
use std::io::Cursor;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use recorder::tape::{Tape, TapeSettings};
use recorder::{FixedTimestep, PlaybackController, Recorder};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TICKS_PER_SECOND: usize = 100;

fn main() -> ExitCode {
    match run(&env::args_os().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("tape: {error}");
            ExitCode::FAILURE
        }
    }
}

pub(crate) fn run(args: &[OsString]) -> Result<()> {
    let [input, output] = args else { return Err("usage: tape IN.wav OUT.wav".into()) };
    let (input, output) = (Path::new(input), Path::new(output));
    let failed = |verb, path: &Path, error| format!("cannot {verb} {}: {error}", path.display());
    let (spec, music) = read(input).map_err(|error| failed("read", input, error))?;
    let heard = perform(spec, &music).map_err(|error| failed("play", input, error))?;
    write(output, spec, &heard).map_err(|error| failed("write", output, error))?;
    Ok(())
}

/// Runs a game whose only sound is `music`, followed by silence if that is short.
fn perform(spec: WavSpec, music: &[f32]) -> Result<Vec<f32>> {
    let timestep = FixedTimestep::new(TICKS_PER_SECOND as f64)?;
    let (mut tape, mut remote) =
        Tape::new(TapeSettings::new(&timestep), spec.sample_rate, spec.channels)?;
    let (mut playback, mut state) = (PlaybackController::new(Recorder::new()), 0_u32);
    let offset = |tick: usize| {
        tick * spec.sample_rate as usize / TICKS_PER_SECOND * usize::from(spec.channels)
    };

    let (mut heard, mut cursor) = (vec![0.0; offset(4 * TICKS_PER_SECOND)], 0);
    for tick in 0..4 * TICKS_PER_SECOND {
        if tick / TICKS_PER_SECOND == 2 {
            playback.play(&mut state, -1)?;
        } else {
            playback.resume(&mut state)?;
        }
        playback.update(&mut state)?;
        if let Some(cue) = remote.follow(&playback) {
            cursor = offset(cue.frame as usize);
        }

        let block = &mut heard[offset(tick)..offset(tick + 1)];
        for sample in block.iter_mut() {
            *sample = music.get(cursor).copied().unwrap_or(0.0);
            cursor += 1;
        }
        tape.process(block)?;
    }
    Ok(heard)
}

fn read(path: &Path) -> Result<(WavSpec, Vec<f32>)> {
    let wav = essential_chunks(&fs::read(path)?)?;
    let mut reader = WavReader::new(Cursor::new(wav)).map_err(explain)?;
    let spec = reader.spec();
    // The performance never gets further than this.
    let wanted = (spec.sample_rate as usize).saturating_mul(4 * usize::from(spec.channels));
    let samples: hound::Result<Vec<f32>> = match spec.sample_format {
        SampleFormat::Float => reader.samples().take(wanted).collect(),
        SampleFormat::Int => {
            let full_scale = (f32::from(spec.bits_per_sample) - 1.0).exp2();
            let samples = reader.samples::<i32>().take(wanted);
            samples.map(|sample| Ok(sample? as f32 / full_scale)).collect()
        }
    };
    Ok((spec, samples.map_err(explain)?))
}

fn explain(error: hound::Error) -> Box<dyn Error> {
    match error {
        hound::Error::Unsupported | hound::Error::TooWide => {
            "its encoding is neither PCM of up to 32 bits nor 32-bit float".into()
        }
        error => error.into(),
    }
}

/// The file with only its format and its samples. hound loses its place after a chunk of odd
/// length, which tags often have, and after a long `fact` chunk.
fn essential_chunks(file: &[u8]) -> Result<Vec<u8>> {
    if !file.starts_with(b"RIFF") || file.get(8..12) != Some(b"WAVE") {
        return Err("it is not a WAV file: it has no RIFF/WAVE header".into());
    }
    let (mut wav, mut rest) = (file[..12].to_vec(), &file[12..]);
    while let Some((&[a, b, c, d, ref len @ ..], body)) = rest.split_first_chunk::<8>() {
        let id = [a, b, c, d];
        let len = match u32::from_le_bytes(*len) {
            // A program that writes to a pipe cannot go back to fill in the length.
            u32::MAX if &id == b"data" => body.len(),
            len => len as usize,
        };
        let Some(content) = body.get(..len) else {
            return Err(format!("it is cut short in its \"{}\" chunk", id.escape_ascii()).into());
        };
        let mut add = |content: &[u8]| {
            wav.extend([&id[..], &(content.len() as u32).to_le_bytes(), content].concat())
        };
        if &id == b"fmt " {
            add(&plain_format(content));
        } else if &id == b"data" {
            add(content);
            return Ok(wav);
        }
        rest = body.get(len + len % 2..).unwrap_or_default();
    }
    Err("it has no data chunk".into())
}

/// The shortest form of a format, with samples that fill their bytes. Spare bits are the low ones,
/// so that changes no value. hound refuses some longer forms, and drops the high bits of others.
fn plain_format(format: &[u8]) -> Vec<u8> {
    let Some(mut plain) = format.first_chunk::<16>().copied() else { return format.to_vec() };
    if let (true, Some(tag)) = (plain.starts_with(&[0xfe, 0xff]), format.get(24..26)) {
        plain[..2].copy_from_slice(tag);
    }
    let [channels, frame_bytes, bits] =
        [2, 12, 14].map(|at| u16::from_le_bytes([plain[at], plain[at + 1]]));
    let room = frame_bytes.checked_div(channels).unwrap_or(0).saturating_mul(8);
    plain[14..].copy_from_slice(&bits.max(room).to_le_bytes());
    plain.to_vec()
}

fn write(path: &Path, spec: WavSpec, samples: &[f32]) -> Result<()> {
    let spec = WavSpec { bits_per_sample: 16, sample_format: SampleFormat::Int, ..spec };
    let mut writer = WavWriter::create(path, spec)?;
    for sample in samples {
        // The cast saturates, so a float file above full scale clips rather than wraps.
        writer.write_sample((sample * 32_768.0).round() as i16)?;
    }
    Ok(writer.finalize()?)
}
