//! Grids in the format of the MovingAI benchmarks: the lines `type octile`, `height H`, `width W` and `map`, then one
//! line of characters per row.

use super::{Input, with_plain_line_ends};
use crate::error::quoted;
use crate::{Grid, MAX_PLACES, Map, MapError};

/// Out of bounds (twice), trees and water.
const BLOCKED: [char; 4] = ['@', 'O', 'T', 'W'];
/// Ground (twice) and swamp.
const PASSABLE: [char; 3] = ['.', 'G', 'S'];
const HEADER_HINT: &str = "a MovingAI map starts with the lines `type octile`, `height H`, `width W` and `map`";

pub(super) fn read(file: &Input) -> Result<Map, MapError> {
    let error = |line, message: String| file.error_at(line, message);
    let text = with_plain_line_ends(file.text()?);
    let mut lines = (1..).zip(text.lines());
    let Header { width, height, last_line } = read_header(&file.name, &mut lines)?;

    // Grown row by row, because the header may claim any size.
    let mut passable = Vec::new();
    for rows in 0..height as usize {
        let Some((line, row)) = lines.next() else {
            return Err(error(last_line + rows, format!("the file is cut off after {rows} of its {height} rows")));
        };
        let row = row.trim_end();
        let cells = row.chars().count();
        if cells != width as usize {
            return Err(error(line, format!("this row has {cells} cells, but the header says `width {width}`")));
        }
        if let Some(cell) = row.chars().find(|cell| !BLOCKED.contains(cell) && !PASSABLE.contains(cell)) {
            let hint = "write `.` for a free cell, and `@` for a blocked one";
            return Err(error(line, format!("{} is no kind of cell", quoted(&cell.to_string()))).with_hint(hint));
        }
        passable.extend(row.chars().map(|cell| PASSABLE.contains(&cell)));
    }
    if let Some((line, _)) = lines.find(|(_, row)| !row.trim().is_empty()) {
        return Err(error(line, format!("the map has more rows than the header's `height {height}`")));
    }

    let places = passable.iter().filter(|&&passable| passable).count();
    if places == 0 {
        return Err(MapError::in_file(&file.name, "the map has no passable cell"));
    }
    if places > MAX_PLACES {
        return Err(MapError::in_file(
            &file.name,
            format!("the map has {places} places, and the limit is {MAX_PLACES}"),
        ));
    }
    Ok(Grid::new(width, height, passable).into_map(&file.name))
}

struct Header {
    width: u32,
    height: u32,
    last_line: usize,
}

fn read_header<'a>(file: &str, lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Header, MapError> {
    let error = |line, message: String| MapError::at_line(file, line, message).with_hint(HEADER_HINT);
    let (mut width, mut height) = (None, None);
    let mut last_line = 1;
    for (line, text) in lines {
        last_line = line;
        let size = |value: &str| {
            let size = value.parse().ok().filter(|&size: &u32| size > 0);
            size.ok_or_else(|| error(line, format!("expected a size from 1 to {}, found {}", u32::MAX, quoted(value))))
        };
        match text.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["type", _] => {}
            ["width", value] => width = Some(size(value)?),
            ["height", value] => height = Some(size(value)?),
            ["map"] => {
                let missing = |key| error(line, format!("the header gives no `{key}`"));
                let (width, height) =
                    (width.ok_or_else(|| missing("width"))?, height.ok_or_else(|| missing("height"))?);
                return Ok(Header { width, height, last_line });
            }
            _ => {
                return Err(error(
                    line,
                    format!("expected `type`, `height`, `width` or `map`, found {}", quoted(text)),
                ));
            }
        }
    }
    Err(error(last_line, "the file ends before the line `map`".to_owned()))
}
