//! The determinism check on a slot map, where a repeated spawn never gets the recorded handle.

#[expect(dead_code, reason = "its `main` is not called here")]
#[path = "../../examples/slot_map.rs"]
mod slot_map;

use recorder::world::WorldRecorder;
use slotmap::{DefaultKey as Id, SlotMap};

use recorder::{Error, PlaybackController, Recordable};
use slot_map::{Has, Object, SlotMapAdapter};

#[derive(Recordable)]
struct Link {
    born: u64,
    previous: Option<Id>,
}

impl Object for Option<Link> {
    fn is_immune(&self) -> bool {
        false
    }
}

impl Has<Link> for Option<Link> {
    fn part(&self) -> Option<&Link> {
        self.as_ref()
    }

    fn part_mut(&mut self) -> &mut Self {
        self
    }
}

type Chain = SlotMap<Id, Option<Link>>;

/// Adds a link at one end, and takes one from the other.
fn crawl(chain: &mut Chain, frame: u64) {
    let born = |at| chain.iter().find(|(_, link)| link.as_ref().unwrap().born + at == frame);
    let [previous, tail, last] = [1, 3, 4].map(|age| born(age).map(|(id, _)| id));
    chain.insert(Some(Link { born: frame, previous }));
    if let Some((tail, last)) = tail.zip(last) {
        chain.remove(last);
        chain[tail].as_mut().unwrap().previous = None;
    }
}

fn births(chain: &Chain) -> Vec<(u64, Option<u64>)> {
    let born = |id| chain[id].as_ref().map(|link: &Link| link.born);
    let links = chain.values().flatten();
    let mut births: Vec<_> = links.map(|it| (it.born, it.previous.and_then(born))).collect();
    births.sort_unstable();
    births
}

#[test]
fn spawns_and_despawns_repeat_under_other_handles() -> Result<(), Error> {
    let recorder = WorldRecorder::<SlotMapAdapter<Option<Link>>>::new().track::<Link>();
    let (mut playback, mut chain) = (PlaybackController::new(recorder), Chain::new());
    let mut history = Vec::new();
    for frame in 0..40 {
        crawl(&mut chain, frame);
        playback.update(&mut chain)?;
        history.push(births(&chain));
        if frame >= 10 && frame % 3 == 0 {
            let found = playback.check_determinism(&mut chain, 10, |it, _, at| crawl(it, at))?;
            assert_eq!(found, None);
            assert_eq!(Some(&births(&chain)), history.last());
        }
    }
    for (frame, expected) in (0..).zip(history) {
        playback.seek(&mut chain, frame)?;
        assert_eq!(births(&chain), expected);
    }
    Ok(())
}
