use recorder::Recordable;

#[derive(Clone)]
struct OnlyClone;

struct Texture;

#[derive(Recordable)]
struct Incomparable {
    value: OnlyClone,
}

#[derive(Recordable)]
struct Unrevivable {
    #[record(skip)]
    texture: Texture,
}

#[derive(Recordable)]
struct NoNumber {
    #[record(tolerance = 0.1)]
    name: String,
}

fn main() {}
