//! The frame of the page: its head, its title, and the links to its sections.

use maud::{Markup, PreEscaped, html};

/// How every page starts, which tells it from a file that must not be replaced.
pub const OPENING: &str = "<!DOCTYPE html>\n<!-- A report of cpss. -->\n";
/// The browser itself refuses any request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// What stands at the top of a page.
pub struct Heading {
    /// `run`, `trace` or `sweep`.
    pub command: &'static str,
    /// The model.
    pub file: String,
    /// Those that are the same all over the page, each with its value.
    pub params: Vec<(String, String)>,
    /// Such as the seed and the confidence.
    pub settings: String,
}

/// One with no items is left out.
pub struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub items: Vec<Markup>,
}

/// `name` is that of the file that the button saves.
pub fn figure(name: &str, title: &str, svg: String, caption: &str) -> Markup {
    html! {
        figure data-name=(name) {
            header { h3 { (title) } button.save type="button" { "Save SVG" } }
            "\n" (PreEscaped(svg)) "\n"
            figcaption { (caption) }
        }
        "\n"
    }
}

pub fn assemble(heading: &Heading, footnote: Markup, sections: &[Section]) -> String {
    let sections: Vec<&Section> = sections.iter().filter(|section| !section.items.is_empty()).collect();
    let page = html! {
        (PreEscaped(OPENING))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (heading.file) " · cpss " (heading.command) }
                style { (PreEscaped(include_str!("../assets/page.css"))) }
            }
            body {
                header #top {
                    p.command { "cpss " (heading.command) }
                    h1 { (heading.file) }
                    p.settings { (heading.settings) }
                    ul.params { @for (name, value) in &heading.params { li { (name) " = " b { (value) } } } }
                }
                nav { @for section in &sections { a href={ "#" (section.id) } { (section.title) } } }
                main {
                    @for section in &sections {
                        section id=(section.id) {
                            h2 { (section.title) }
                            div.items { "\n" @for item in &section.items { (item) } }
                        }
                    }
                }
                footer { (footnote) p { "Written by cpss " (env!("CARGO_PKG_VERSION")) "." } }
                script type="module" { (PreEscaped(include_str!("../assets/save.js"))) }
                script type="module" { (PreEscaped(include_str!("../assets/player.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}
