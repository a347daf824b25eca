//! A buffered reader that knows which line it has reached.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

const BUFFER_SIZE: usize = 1 << 16;

pub(super) fn line_ends(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

pub(crate) struct CountedLines<R> {
    source: R,
    buffer: Box<[u8]>,
    consumed: usize,
    filled: usize,
    /// An offset in the buffer and its line. Counting only on demand keeps it off the path of every small read.
    counted: Cell<(usize, usize)>,
}

impl<R: Read> CountedLines<R> {
    pub fn new(source: R) -> Self {
        CountedLines { source, buffer: vec![0; BUFFER_SIZE].into(), consumed: 0, filled: 0, counted: Cell::new((0, 1)) }
    }

    /// The line of the next byte, counted from 1.
    pub fn line(&self) -> usize {
        let (offset, line) = self.counted.get();
        let line = line + line_ends(&self.buffer[offset..self.consumed]);
        self.counted.set((self.consumed, line));
        line
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        self.counted.set((0, self.line()));
        (self.consumed, self.filled) = (0, 0);
        self.filled = self.source.read(&mut self.buffer)?;
        Ok(())
    }
}

impl<R: Read> BufRead for CountedLines<R> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.filled {
            self.refill()?;
        }
        Ok(&self.buffer[self.consumed..self.filled])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.consumed = self.filled.min(self.consumed + amount);
    }
}

impl<R: Read> Read for CountedLines<R> {
    #[inline]
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(target)?;
        self.consume(amount);
        Ok(amount)
    }
}
