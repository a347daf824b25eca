//! ROS occupancy maps: a YAML file that describes an image. Each free cell is a place.

mod description;
mod pixels;

use std::ops::Range;

use super::{Input, LoadOptions};
use crate::{Grid, MAX_PLACES, Map, MapError};
use description::Description;
use pixels::FreePixels;

/// In pixels. Without it, rounding would let a cell of 0.15 m reach into a fourth pixel of 0.05 m.
const ROUNDING: f64 = 1e-6;

pub(super) fn read(input: &Input, options: &LoadOptions) -> Result<Map, MapError> {
    let description = Description::read(input)?;
    let resolution = description.resolution;
    let cell = options.cell.unwrap_or(resolution);
    // ROS keeps the resolution in 32 bits, so some writers give 0.05 as 0.0500000007.
    let pixels_per_cell = match cell / resolution {
        ratio if (ratio / ratio.round() - 1.0).abs() < ROUNDING => ratio.round(),
        ratio => ratio,
    };
    if !(1.0..f64::INFINITY).contains(&pixels_per_cell) {
        return Err(input.error(format!("`cell` must be at least the size of a pixel, {resolution} m, and is {cell}")));
    }
    let grid = free_cells(input, &FreePixels::read(input, &description)?, pixels_per_cell)?;

    let [origin_east, origin_north, yaw] = description.origin;
    let (sin, cos) = yaw.sin_cos();
    let centres = grid.cells.iter().map(|&(x, y)| {
        let (right, up) = ((f64::from(x) + 0.5) * cell, (f64::from(grid.height - y) - 0.5) * cell);
        (origin_east + right * cos - up * sin, origin_north + right * sin + up * cos)
    });
    let (east, north) = centres.unzip();

    let mut map = grid.into_map(&input.name);
    (0..map.places).for_each(|_| map.place_table.add_row(0));
    map.place_table.set_numbers("east", east);
    map.place_table.set_numbers("north", north);
    map.links.iter().for_each(|_| map.link_table.add_row(0));
    map.link_table.set_numbers("length", vec![cell; map.links.len()]);
    Ok(map)
}

/// Cells start at the origin, which is the bottom left. Those that would reach beyond the image are left out.
fn free_cells(input: &Input, pixels: &FreePixels, pixels_per_cell: f64) -> Result<Grid, MapError> {
    let [width, height] = [pixels.width, pixels.height].map(|side| ((side as f64 + ROUNDING) / pixels_per_cell) as u32);
    let span = |cell: u32, side: usize| -> Range<usize> {
        let [start, end] = [cell, cell + 1].map(|edge| f64::from(edge) * pixels_per_cell);
        (start + ROUNDING) as usize..side.min((end - ROUNDING).ceil() as usize)
    };
    let mut is_free = Vec::with_capacity(width as usize * height as usize);
    for from_bottom in (0..height).rev() {
        let rows = span(from_bottom, pixels.height);
        is_free.extend((0..width).map(|x| pixels.are_free(span(x, pixels.width), rows.clone())));
    }
    match is_free.iter().filter(|&&is_free| is_free).count() {
        0 if pixels_per_cell > 1.0 => Err(input.error("the map has no free cell").with_hint("try a smaller `cell`")),
        0 => Err(input.error("the map has no free cell").with_hint("check `negate` and `free_thresh`")),
        1..=MAX_PLACES => Ok(Grid::new(width, height, is_free)),
        places => Err(input
            .error(format!("the map has {places} places, and the limit is {MAX_PLACES}"))
            .with_hint("make the cells larger with the option `cell`, in metres")),
    }
}
