//! Standard output and standard error, whose failure must not cost a file.

use std::io::{self, BufWriter, Stdout, Write};

/// Writes a line to standard error. If nobody reads it, the work goes on.
macro_rules! say {
    ($($words:tt)*) => {{
        use std::io::Write as _;
        let _nowhere_to_report = writeln!(std::io::stderr(), $($words)*);
    }};
}
pub(crate) use say;

/// Standard output.
pub struct Console {
    out: BufWriter<Stdout>,
    defers_failure: bool,
    failure: Option<io::Error>,
}

impl Console {
    pub fn new() -> Console {
        Console { out: BufWriter::new(io::stdout()), defers_failure: false, failure: None }
    }

    /// For a command that has files yet to write: from now on, only [`Console::deliver`] fails.
    pub fn defer_failure(&mut self) {
        self.defers_failure = true;
    }

    /// Fails unless all that was written has gone out.
    pub fn deliver(&mut self) -> io::Result<()> {
        self.flush()?;
        self.outcome()
    }

    fn outcome(&self) -> io::Result<()> {
        let Some(error) = &self.failure else { return Ok(()) };
        Err(io::Error::new(error.kind(), format!("cannot write to standard output: {error}")))
    }

    fn attempt(&mut self, step: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) -> io::Result<()> {
        if self.failure.is_none() {
            self.failure = step(&mut self.out).err();
        }
        if self.defers_failure { Ok(()) } else { self.outcome() }
    }
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(BufWriter::flush)
    }
}
