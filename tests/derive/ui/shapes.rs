use recorder::Recordable;

#[derive(Recordable)]
union Union {
    number: u32,
}

#[derive(Recordable)]
struct Borrowed<'a>(&'a str);

#[derive(Recordable)]
enum Never {}

#[derive(Recordable)]
enum State {
    #[record(skip)]
    Idle,
}

fn main() {}
