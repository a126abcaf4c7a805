//! A game that saves as it is played, crashes, and is continued with its whole history.

use std::fs::{self, File};
use std::path::Path;

use hecs::{Entity, World};
use recorder::file::Metadata;
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Recordable)]
struct Miner {
    depth: f32,
    bag: Vec<String>,
}

/// It is not tracked, so no file has it.
struct Sprite;

#[derive(Recordable, Clone, Debug, PartialEq)]
struct Found(String);

struct Game {
    world: World,
    playback: PlaybackController<WorldRecorder>,
}

impl Game {
    fn start() -> Outcome<Self> {
        let mut playback = PlaybackController::new(WorldRecorder::new().track::<Miner>());
        playback.set_metadata(Metadata::new("Deep Dig").with("version", "1.0"));
        playback.register_events::<Found>();
        playback.check_saveable()?;
        Ok(Self { world: World::new(), playback })
    }

    fn dig(&mut self, frames: u32, ore: &str) -> Outcome {
        for _ in 0..frames {
            for miner in self.world.query_mut::<&mut Miner>() {
                miner.depth += 0.5;
                if miner.depth % 100.0 == 0.0 {
                    miner.bag.push(ore.into());
                    self.playback.emit(Found(ore.into()))?;
                }
            }
            self.playback.update(&mut self.world)?;
        }
        Ok(())
    }

    fn bag(&mut self) -> Vec<String> {
        let miners = self.world.query_mut::<(&Miner, &Sprite)>();
        miners.into_iter().flat_map(|(miner, _)| miner.bag.clone()).collect()
    }
}

fn first_day(path: &Path) -> Outcome {
    let mut game = Game::start()?;
    game.world.spawn((Miner { depth: 0.0, bag: Vec::new() }, Sprite));
    let stream = game.playback.stream_to_path(path)?;
    let saver = std::thread::spawn(|| stream.run());

    game.dig(600, "tin")?;
    game.playback.seek(&mut game.world, 299)?;
    game.playback.resume(&mut game.world)?;
    game.dig(300, "gold")?;

    game.playback.end_stream();
    saver.join().map_err(|_| "the saver has panicked")??;
    Ok(())
}

fn second_day(path: &Path) -> Outcome {
    // A menu needs only the start of the file.
    let metadata = Metadata::read(File::open(path)?)?;
    println!("Continue {} {}?", metadata.game(), metadata.text("version").unwrap_or("?"));

    let mut game = Game::start()?;
    let report = game.playback.recover(&mut game.world, File::open(path)?)?;
    println!("{report}");
    assert!(report.damage.is_some());
    let bare: Vec<Entity> = game.playback.recorder_mut().take_bare().collect();
    bare.into_iter().try_for_each(|entity| game.world.insert_one(entity, Sprite))?;
    assert_eq!(game.bag(), ["tin", "gold", "gold"]);

    game.playback.seek(&mut game.world, 250)?;
    assert_eq!(game.bag(), ["tin"]);
    game.playback.resume(&mut game.world)?;
    game.dig(200, "silver")?;
    assert_eq!(game.bag(), ["tin", "silver"]);

    game.playback.save_to_path(path)?;
    assert_eq!(Metadata::read(File::open(path)?)?.frames(), Some(0..=450));
    Ok(())
}

fn main() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("deep-dig.rec");
    first_day(&path)?;
    // A crash leaves a file without its end.
    File::options().write(true).open(&path)?.set_len(fs::metadata(&path)?.len() - 5)?;
    second_day(&path)?;
    println!("ok");
    Ok(())
}
