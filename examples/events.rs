//! Hears glass break, mend and break again as time runs back and forth.

use recorder::{Direction, Error, PlaybackController, Recordable, Recorder};

#[derive(Recordable, Clone)]
struct Shattered {
    pane: u32,
}

fn main() -> Result<(), Error> {
    let mut playback = PlaybackController::new(Recorder::new());
    let mut stone = 0_u32;
    playback.update(&mut stone)?;
    playback.bookmark("throw")?;
    while stone < 25 {
        stone += 1;
        if stone.is_multiple_of(10) {
            playback.emit(Shattered { pane: stone / 10 })?;
        }
        playback.update(&mut stone)?;
    }

    playback.seek_bookmark(&mut stone, "throw")?;
    playback.set_speed(3)?;
    (0..5).try_for_each(|_| playback.update(&mut stone))?;

    let heard = playback.take_crossed::<Shattered>().map(|notice| match notice.direction {
        Direction::Forward => format!("pane {} breaks", notice.event.pane),
        Direction::Backward => format!("pane {} mends", notice.event.pane),
    });
    let heard = heard.collect::<Vec<_>>().join(", ");
    println!("{heard}");
    assert_eq!(heard, "pane 2 mends, pane 1 mends, pane 1 breaks");
    Ok(())
}
