//! Identifiers that every target accepts, as close to the model's own names as they can be.

use std::collections::{HashMap, HashSet};

const MAX_LENGTH: usize = 100;

/// One namespace. Whoever asks first gets the plainest name.
#[derive(Clone)]
pub struct Names {
    taken: HashSet<String>,
    /// The last number given to each name that was wanted more than once.
    numbers: HashMap<String, usize>,
}

impl Names {
    /// `reserved` holds the target's words, separated by white space.
    pub fn new(reserved: &str) -> Names {
        Names { taken: reserved.split_whitespace().map(str::to_owned).collect(), numbers: HashMap::new() }
    }

    /// An unused name of the form `[A-Za-z][A-Za-z0-9_]*`.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let base = ascii(wanted);
        let mut name = base.clone();
        while !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(base.clone()).or_insert(1);
            *number += 1;
            name = format!("{base}_{number}");
        }
        name
    }
}

fn ascii(text: &str) -> String {
    let latin = deunicode::deunicode_with_tofu(text, "_");
    let words: Vec<&str> = latin.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // Storm takes these for the end of a block even inside a longer name.
    let mut name = words.join("_").replace("endmodule", "end_module").replace("endrewards", "end_rewards");
    name.truncate(MAX_LENGTH);
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("n{name}") }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn names_stay_close_and_distinct() {
        let mut names = Names::new("clock x_2");
        let wanted = ["größe", "grosse", "clock", "Notify#2.Wait", "swarm[3]", "_x", "x", "7", "", "电池"];
        let expected = ["grosse", "grosse_2", "clock_2", "Notify_2_Wait", "swarm_3", "x", "x_3", "n7", "n", "Dian_Chi"];
        assert_eq!(wanted.map(|name| names.fresh(name)), expected);
    }
}
