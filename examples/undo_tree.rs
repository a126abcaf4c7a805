//! A small Sokoban in which no move is ever lost.
//!
//! It checks itself with a scripted game. With `-- --play`, it reads keys from the terminal.

use std::fmt::Write;

use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{Error, PlaybackController, Recordable};

const LEVEL: [&str; 5] = [
    "########", //
    "#   #  #", "#@ $  .#", "#  $ . #", "########",
];
const HELP: &str =
    "wasd: move  u: undo  r: redo  b: next branch  x: drop the others  q: quit; then Enter";

#[derive(Recordable, Clone, Copy, PartialEq)]
struct Cell(usize, usize);

struct Crate;

impl Cell {
    /// The walls keep each step within the level.
    fn step(self, (right, down): (isize, isize)) -> Self {
        Self(self.0.wrapping_add_signed(right), self.1.wrapping_add_signed(down))
    }

    fn tile(self) -> char {
        LEVEL[self.1].as_bytes()[self.0].into()
    }
}

struct Game {
    world: World,
    player: Entity,
    playback: PlaybackController<WorldRecorder>,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let cells = || (0..LEVEL.len()).flat_map(|y| (0..LEVEL[y].len()).map(move |x| Cell(x, y)));
        let mut world: World =
            cells().filter(|it| it.tile() == '$').map(|it| (it, Crate)).collect();
        let player = world.spawn((cells().find(|it| it.tile() == '@').unwrap(),));
        let mut playback =
            PlaybackController::new(WorldRecorder::new().track::<Cell>()).with_branches()?;
        playback.commit(&mut world)?;
        Ok(Self { world, player, playback })
    }

    fn occupant(&self, cell: Cell) -> Option<Entity> {
        self.world.query::<(Entity, &Cell)>().iter().find(|it| *it.1 == cell).map(|it| it.0)
    }

    /// Makes a move if it is legal. The rules know nothing of the history.
    fn try_move(&mut self, way: (isize, isize)) -> bool {
        let next = self.world.get::<&Cell>(self.player).unwrap().step(way);
        let (pushed, beyond) = (self.occupant(next), next.step(way));
        let is_legal = match pushed {
            Some(_) => beyond.tile() != '#' && self.occupant(beyond).is_none(),
            None => next.tile() != '#',
        };
        if is_legal {
            pushed.into_iter().for_each(|it| self.world.insert_one(it, beyond).unwrap());
            self.world.insert_one(self.player, next).unwrap();
        }
        is_legal
    }

    fn press(&mut self, key: char) -> Result<(), Error> {
        let way = "wasd".find(key).map(|index| [(0, -1), (-1, 0), (0, 1), (1, 0)][index]);
        if way.is_some_and(|way| self.try_move(way)) {
            return self.playback.commit(&mut self.world);
        }
        let Self { world, playback, .. } = self;
        let (frame, last) = (playback.frame(), playback.range().map_or(0, |it| *it.end()));
        let mut others: Vec<_> = playback.branches().map(|it| (it.id, it.last)).collect();
        others.retain(|it| it.0 != playback.branch());
        let next = others.iter().find(|it| it.0 > playback.branch()).or(others.first());
        match (key, next) {
            ('u', _) => playback.seek(world, frame.saturating_sub(1)),
            ('r', _) => playback.seek(world, last.min(frame + 1)),
            ('b', Some(&(branch, last))) => playback.switch(world, branch, last),
            ('x', _) => others.iter().try_for_each(|it| playback.drop_branch(it.0)),
            _ => Ok(()),
        }
    }

    fn type_in(&mut self, keys: &str) -> Result<(), Error> {
        keys.chars().try_for_each(|key| self.press(key))
    }

    fn is_solved(&self) -> bool {
        self.world.query::<&Cell>().with::<&Crate>().iter().all(|it| it.tile() == '.')
    }

    fn draw(&self) -> String {
        let sign = |cell: Cell| match (self.occupant(cell), cell.tile()) {
            (Some(entity), _) if entity == self.player => '@',
            (Some(_), tile) => {
                if tile == '.' {
                    '*'
                } else {
                    '$'
                }
            }
            (None, '@' | '$') => ' ',
            (None, tile) => tile,
        };
        let mut text = String::new();
        for (y, row) in LEVEL.iter().enumerate() {
            text.extend((0..row.len()).map(|x| sign(Cell(x, y))).chain(['\n']));
        }
        // A row for each branch, from its fork on.
        for branch in self.playback.branches() {
            let playhead = (branch.id == self.playback.branch()).then(|| self.playback.frame());
            let sign = |frame| match branch.fork {
                _ if Some(frame) == playhead => '@',
                Some((_, fork)) if frame <= fork => {
                    if frame == fork {
                        '\\'
                    } else {
                        ' '
                    }
                }
                _ => 'o',
            };
            text.extend((0..=branch.last).map(sign).chain(['\n']));
        }
        if self.is_solved() {
            _ = writeln!(text, "Solved in {} moves.", self.playback.frame());
        }
        text
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut game = Game::new()?;
    if std::env::args().any(|it| it == "--play") {
        println!("{}{HELP}", game.draw());
        for line in std::io::stdin().lines() {
            let line = line?;
            if line.contains('q') {
                break;
            }
            game.type_in(&line)?;
            println!("{}{HELP}", game.draw());
        }
        return Ok(());
    }

    // The lower crate is pushed too far.
    game.type_in("sdddd")?;
    let (stuck, first_try) = (game.draw(), game.playback.branch());

    // A walk into the wall is no move, so the push can still be redone.
    game.type_in("usr")?;
    assert_eq!(game.draw(), stuck);

    // A move after an undo starts a branch, and the first try is still there.
    game.type_in("uaawdddd")?;
    let solved = game.draw();
    game.type_in("b")?;
    assert!(game.playback.branch() == first_try && !game.is_solved());
    game.type_in("b")?;
    assert_eq!(game.draw(), solved);
    print!("{}", game.draw());
    assert!(game.is_solved());
    Ok(())
}
