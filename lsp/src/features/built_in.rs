//! What to say of the names that no file declares.

use cpss_grammar::{FileId, Span, Token};

use crate::analysis::Analysis;

/// A function, an operator of queries, or a type.
pub struct Word {
    pub signature: &'static str,
    pub summary: &'static str,
}

const WORDS: &[(&str, &str)] = &[
    ("bool", "`true` or `false`."),
    ("int", "An integer of 32 bits. Overflow is a fault."),
    ("real", "A float of 64 bits."),
    ("string", "Text, for constants and attributes."),
    ("Place", "A place of whichever space the function or protocol is used in."),
    ("Peer", "An agent of the class after `with`."),
    ("abs(x)", "The absolute value."),
    ("div(a, b) -> int", "The quotient of two ints, rounded towards minus infinity."),
    ("floor(x) -> int", "Rounds down."),
    ("ceil(x) -> int", "Rounds up."),
    ("round(x) -> int", "Rounds to the nearest int."),
    ("sqrt(x) -> real", "The square root."),
    ("pow(base, exponent) -> real", "A power."),
    ("exp(x) -> real", "The exponential function."),
    ("log(x) -> real", "The natural logarithm."),
    ("sin(x) -> real", "The sine of an angle in radians."),
    ("cos(x) -> real", "The cosine of an angle in radians."),
    ("atan2(y, x) -> real", "The angle of a point, in radians."),
    ("hops(from, to) -> int", "The fewest links between two places, or the number of places if there is no path."),
    ("distance(from, to) -> real", "The least sum of `length` between two places, or infinity if there is no path."),
    ("neighbors(place)", "The domain of the places that a link leads to."),
    ("count(x in DOMAIN: GUARD) -> int", "How many elements pass. It also takes a bare domain."),
    ("any(x in DOMAIN: GUARD) -> bool", "Whether some element passes. It also takes a bare domain."),
    ("all(x in DOMAIN: GUARD) -> bool", "Whether every element passes."),
    ("sum(x in DOMAIN: EXPR)", "The sum over a domain."),
    ("mean(x in DOMAIN: EXPR) -> real", "The mean over a domain."),
    ("min(x in DOMAIN: EXPR)", "The least value over a domain, or as `min(a, b, ...)` the least argument."),
    ("max(x in DOMAIN: EXPR)", "The greatest value over a domain, or as `max(a, b, ...)` the greatest argument."),
    ("argmin(x in DOMAIN: EXPR)", "The first element at which the value is least."),
    ("argmax(x in DOMAIN: EXPR)", "The first element at which the value is greatest."),
    ("flip(probability) -> bool", "Draws `true` with that probability."),
    ("pick(DOMAIN)", "Draws an element. `pick(x in DOMAIN: GUARD)` filters, and `pick(x in DOMAIN weight W)` weighs."),
    ("assert(guard)", "A fault unless the guard holds."),
    ("contact(peer)", "Runs the host's `on contact` block for that peer."),
    ("fixed(delay)", "Exactly that delay."),
    ("uniform(low, high)", "A delay that is uniform between two bounds."),
    ("exponential(mean = m)", "A memoryless delay, given by its `mean` or its `rate`."),
    ("erlang(k, mean = m)", "The sum of `k` exponential phases, given by the `mean` of all or the `rate` of one."),
    ("triangular(low, mode, high)", "A delay between two bounds that is likeliest at `mode`."),
    ("weibull(shape, scale)", "A delay with the Weibull distribution."),
    ("lognormal(mu, sigma)", "A delay whose logarithm is normal, with that mean and standard deviation."),
    ("grid(width, height)", "A space of cells, each with up to four neighbours."),
    ("load(file, ...)", "A space from a map file. Its options depend on the format."),
    ("city(buildings, seed = 1)", "A generated town of crossings, roads and buildings."),
    ("office(rooms, seed = 1)", "A generated floor of rooms and corridors, with two exits."),
    ("restrict(p in SPACE: GUARD)", "The part of a space whose places pass the guard."),
    ("largest_component(space)", "The most places of a map or space that can all reach each other."),
    ("column(name, otherwise = VALUE)", "As an attribute's value: a column of the map's file, with its gaps filled."),
    (
        "sample(count, among = GUARD, seed = 1)",
        "As an attribute's value: true for that many places, the same in every run.",
    ),
    ("probability(PATH)", "Estimates the chance that a run satisfies the formula."),
    ("expected(STATISTIC)", "Estimates the mean of `final`, `peak`, `least` or `integral`."),
    ("verify(CTL)", "Asks whether a formula holds of all that can happen, whatever its chance."),
    ("eventually[<= T](p)", "`p` holds now or at some later time."),
    ("always[<= T](p)", "`p` holds from now on."),
    ("until[<= T](p, q)", "`q` holds at some time, and `p` holds until then."),
    ("next(p)", "`p` holds after the next transition."),
    ("final[<= T](value)", "The value at time `T`."),
    ("peak[<= T](value)", "The greatest value from 0 to `T`."),
    ("least[<= T](value)", "The least value from 0 to `T`."),
    ("integral[<= T](value)", "The integral of the value from 0 to `T`."),
    ("AX(p)", "`p` holds in every next state."),
    ("EX(p)", "`p` holds in some next state."),
    ("AF(p)", "Every path reaches a state in which `p` holds."),
    ("EF(p)", "Some path reaches a state in which `p` holds."),
    ("AG(p)", "`p` holds all along every path."),
    ("EG(p)", "`p` holds all along some path."),
    ("AU(p, q)", "On every path, `p` holds until `q` does."),
    ("EU(p, q)", "On some path, `p` holds until `q` does."),
];

impl Word {
    pub fn is_type(&self) -> bool {
        !self.signature.contains('(')
    }
}

pub fn word(name: &str) -> Option<Word> {
    let entry = WORDS.iter().find(|(signature, _)| signature.split(['(', '[']).next() == Some(name));
    entry.map(|(signature, summary)| Word { signature, summary })
}

/// The word that the file's token at `position` is, unless the model gives that name a meaning.
pub fn at(analysis: &Analysis, file: FileId, position: usize) -> Option<(Span, Word)> {
    let tokens = analysis.tokens(file);
    let (start, _, end) = tokens[position];
    let span = Span::new(file, start, end);
    if !matches!(tokens[position].1, Token::Identifier | Token::Contact) || analysis.index.names.contains_key(&span) {
        return None;
    }
    let is_applied = matches!(tokens.get(position + 1), Some((_, Token::OpenParen | Token::OpenBracket, _)));
    let is_handler = position > 0 && tokens[position - 1].1 == Token::On;
    let word = word(analysis.sources.text(span)).filter(|word| word.is_type() || is_applied && !is_handler)?;
    Some((span, word))
}

pub fn value(name: &str) -> Option<&'static str> {
    Some(match name {
        "none" => "No agent or place: the empty value of an optional type.",
        "now" => "The time since the start of the run.",
        "self" => "The agent itself.",
        "here" => "The agent's place, or in a space each place in turn.",
        "peers" => "The other active agents of the class after `with`.",
        "index" => "Its number, from 0.",
        "active" => "Whether the agent has been deployed or spawned, and has no outcome yet.",
        "x" | "y" => "A coordinate of the place.",
        "from" | "to" => "An end of the link.",
        "length" => "The length of the link, which is 1 unless it is given.",
        _ => return None,
    })
}
