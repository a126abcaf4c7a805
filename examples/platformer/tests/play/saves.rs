//! Quitting in the middle of a room, and coming back.

use platformer::rooms::ROOMS;
use platformer::{Game, Input, Time};

use crate::solutions::{solve_the_crowd, solve_the_drop, solve_the_ferry};

#[test]
fn each_room_is_solved_across_restarts_and_keeps_its_whole_past() {
    for (room, inputs) in
        [solve_the_drop(), solve_the_ferry(), solve_the_crowd()].iter().enumerate()
    {
        let (mut game, mut places) = (Game::new(ROOMS[room]()).unwrap(), Vec::new());
        let mut inputs = inputs.iter().peekable();
        places.push(game.player_area());
        while inputs.peek().is_some() {
            let stream = game.saver().stream(Vec::new()).unwrap();
            // An immune platform goes on during a rewind, which no frame has. So it quits in live play.
            for (ticks, &input) in inputs.by_ref().enumerate() {
                game.tick(input).unwrap();
                if !game.playback().is_playback() {
                    places.truncate(game.playback().frame() as usize);
                    places.push(game.player_area());
                    if ticks > 200 {
                        break;
                    }
                }
            }
            let (loaded, number) = Game::recover(&stream.finish().unwrap()).unwrap();
            assert_eq!((number, loaded.player_area()), (room, game.player_area()));
            assert_eq!(loaded.world().len(), game.world().len());
            assert!(inputs.peek().is_some() || game.has_escaped(), "room {room} is not solved");
            game = loaded;
        }
        for (frame, place) in places.into_iter().enumerate().rev() {
            game.tick(Input { time: Time::Seek(frame as u64), ..Input::default() }).unwrap();
            assert_eq!(game.player_area(), place);
        }
    }
}
