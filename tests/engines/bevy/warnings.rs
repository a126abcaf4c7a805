//! What the plugin logs.

use std::cell::RefCell;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        WARNINGS.with_borrow_mut(|all| all.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// Those of this thread, since its last call.
pub fn take_warnings() -> Vec<String> {
    log::set_logger(&Logger).ok();
    log::set_max_level(log::LevelFilter::Warn);
    WARNINGS.take()
}
