//! Which pixels of an occupancy map's image are free.

use std::io::{Cursor, ErrorKind};
use std::ops::Range;

use image::{DynamicImage, GenericImageView, ImageDecoder, ImageError, ImageReader, Rgba};

use super::description::Description;
use crate::MapError;
use crate::formats::Input;

const MAX_PIXELS: u64 = 100_000_000;

pub(super) struct FreePixels {
    pub width: usize,
    pub height: usize,
    /// Row by row, from the top.
    is_free: Vec<bool>,
}

impl FreePixels {
    pub fn read(yaml: &Input, description: &Description) -> Result<FreePixels, MapError> {
        let file = yaml.beside(&description.image);
        let bytes = file.bytes().map_err(|error| {
            let message = format!("cannot read the image {}: {}", file.name, error.message);
            MapError { hint: error.hint, ..yaml.error_at(description.image_line, message) }
        })?;
        let image = decode(&file, &bytes)?;
        let is_free = match image.as_luma8() {
            Some(grey) => {
                let of_shade: [bool; 256] = std::array::from_fn(|shade| description.is_free(shade as f64, u8::MAX));
                grey.iter().map(|&shade| of_shade[usize::from(shade)]).collect()
            }
            None => Vec::from_iter(image.pixels().map(|(_, _, Rgba([red, green, blue, alpha]))| {
                description.is_free((f64::from(red) + f64::from(green) + f64::from(blue)) / 3.0, alpha)
            })),
        };
        Ok(FreePixels { width: image.width() as usize, height: image.height() as usize, is_free })
    }

    /// Rows count from the bottom.
    pub fn are_free(&self, columns: Range<usize>, mut rows: Range<usize>) -> bool {
        rows.all(|row| self.is_free[(self.height - 1 - row) * self.width..][columns.clone()].iter().all(|&free| free))
    }
}

fn decode(file: &Input, bytes: &[u8]) -> Result<DynamicImage, MapError> {
    let undecodable = |error| match error {
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => file.error("the image is cut off"),
        ImageError::Unsupported(_) => {
            file.error("cannot read this kind of image").with_hint("save it as PGM, PNG or BMP")
        }
        error => file.error(format!("the image is cut off or damaged: {error}")),
    };
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| file.unreadable(&error))?;
    let decoder = reader.into_decoder().map_err(undecodable)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width.max(1)) * u64::from(height.max(1)) > MAX_PIXELS {
        return Err(
            file.error(format!("the image has {width} by {height} pixels, and the limit is {MAX_PIXELS} in all"))
        );
    }
    DynamicImage::from_decoder(decoder).map_err(undecodable)
}
