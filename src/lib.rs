//! This package owns the examples, tests and benchmarks, and runs the manual's code as doctests.

#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($(#[$condition:meta])? $name:ident: $path:literal,)*) => {$(
            $(#[$condition])?
            #[doc = include_str!($path)]
            struct $name;
        )*};
    }

    pages! {
        Readme: "../README.md",
        Guide: "../docs/guide.md",
        Attributes: "../docs/attributes.md",
        Memory: "../docs/memory.md",
        Mechanics: "../docs/mechanics.md",
        Timelines: "../docs/timelines.md",
        Files: "../docs/files.md",
        #[cfg(feature = "egui")]
        Debugging: "../docs/debugging.md",
        Rapier: "../docs/rapier.md",
        Adapters: "../docs/adapters.md",
        #[cfg(feature = "kira")]
        Audio: "../docs/audio.md",
    }
}
