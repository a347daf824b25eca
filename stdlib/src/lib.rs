//! The standard library: `.cpss` modules that are built into the compiler. [`MODULES`] has their text.

#![warn(missing_docs)]

/// Each module's name, as it is imported, with its source.
pub const MODULES: &[(&str, &str)] = &[
    ("std.radio", include_str!("../modules/radio.cpss")),
    ("std.resource", include_str!("../modules/resource.cpss")),
    ("std.motion", include_str!("../modules/motion.cpss")),
];

/// The module to import for a name, so that an error can suggest it.
pub fn module_that_declares(name: &str) -> Option<&'static str> {
    let declares = |line: &str| {
        let mut words = line.trim_start_matches("atomic ").split([' ', '(']);
        matches!(words.next(), Some("protocol" | "fn" | "const" | "enum")) && words.next() == Some(name)
    };
    MODULES.iter().find(|(_, source)| source.lines().any(declares)).map(|(module, _)| *module)
}
