//! The YAML file of an occupancy map.

use serde::Deserialize;
use serde_saphyr::Spanned;

use crate::MapError;
use crate::error::{cause, quoted};
use crate::formats::Input;

const HINT: &str = "a ROS map gives `image`, `resolution`, `origin`, `free_thresh` and `occupied_thresh`";

pub(super) struct Description {
    pub image: String,
    pub image_line: usize,
    /// Metres per pixel.
    pub resolution: f64,
    /// The bottom left corner in metres, and the anticlockwise turn about it in radians.
    pub origin: [f64; 3],
    is_raw: bool,
    is_negated: bool,
    free_threshold: f64,
}

#[derive(Deserialize)]
struct Written {
    image: Spanned<String>,
    resolution: Spanned<f64>,
    origin: Spanned<Vec<f64>>,
    free_thresh: Spanned<f64>,
    occupied_thresh: Spanned<f64>,
    negate: Option<Flag>,
    mode: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`negate` must be 0, 1, true or false")]
enum Flag {
    Number(i64),
    Word(bool),
}

impl Description {
    pub fn read(input: &Input) -> Result<Description, MapError> {
        let written: Written = serde_saphyr::from_str(&input.text()?).map_err(|error| {
            let line = error.location().map_or(1, |location| location.line().max(1) as usize);
            input.error_at(line, cause(error.without_snippet())).with_hint(HINT)
        })?;
        let Written { image, resolution, origin, free_thresh, occupied_thresh, negate, mode } = written;

        if !(resolution.value > 0.0 && resolution.value.is_finite()) {
            return Err(input.error_at(line_of(&resolution), "`resolution` must be a number above 0"));
        }
        let pose = <[f64; 3]>::try_from(&origin.value[..]).ok().filter(|pose| pose.iter().all(|part| part.is_finite()));
        let pose =
            pose.ok_or_else(|| input.error_at(line_of(&origin), "`origin` must be three numbers: [x, y, yaw]"))?;
        if !(0.0..=occupied_thresh.value.min(1.0)).contains(&free_thresh.value) {
            let message = "`free_thresh` must be from 0 to 1, and at most `occupied_thresh`";
            return Err(input.error_at(line_of(&free_thresh), message));
        }
        let is_raw = mode.map_or(Ok(false), |mode| match mode.value.to_lowercase().as_str() {
            "trinary" | "scale" => Ok(false),
            "raw" => Ok(true),
            other => {
                let message = format!("expected `trinary`, `scale` or `raw` as `mode`, found {}", quoted(other));
                Err(input.error_at(line_of(&mode), message))
            }
        })?;
        Ok(Description {
            image_line: line_of(&image),
            image: image.value,
            resolution: resolution.value,
            origin: pose,
            is_raw,
            is_negated: !matches!(negate, None | Some(Flag::Number(0) | Flag::Word(false))),
            free_threshold: free_thresh.value,
        })
    }

    /// Whether a pixel is free. Both its shade and its alpha go from 0 to 255.
    pub fn is_free(&self, shade: f64, alpha: u8) -> bool {
        if self.is_raw {
            return shade < 0.5;
        }
        let occupancy = if self.is_negated { shade } else { 255.0 - shade } / 255.0;
        alpha == u8::MAX && occupancy <= self.free_threshold
    }
}

fn line_of<T>(value: &Spanned<T>) -> usize {
    value.referenced.line() as usize
}
