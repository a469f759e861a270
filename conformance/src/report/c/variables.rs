//! The C variables that stand for a log's handles and addresses.

use std::collections::HashMap;
use ur_conform_adapters::Handle;

/// A variable that the statements about queries share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Local {
    Buffer,
    Earlier,
    Asked,
    Size,
    SizeRet,
    Unchanged,
}

impl Local {
    pub fn declaration(self) -> &'static str {
        match self {
            Self::Buffer => "uint8_t *buffer;",
            Self::Earlier => "uint8_t *earlier;",
            // Each read is preceded by the question for its size, whether or not its check needs that.
            Self::Asked => "ur_result_t asked __attribute__((unused));",
            Self::Size => "size_t size __attribute__((unused));",
            Self::SizeRet => "size_t size_ret = 0;",
            Self::Unchanged => "bool unchanged;",
        }
    }
}

/// Every variable so far. A later one hides an earlier, since drivers reuse what was released.
#[derive(Default)]
pub(super) struct Variables {
    /// The first address, the number of bytes and the expression.
    bound: Vec<(usize, usize, String)>,
    counts: HashMap<String, usize>,
}

impl Variables {
    /// A name that no variable has yet: `queue`, then `queue2`.
    pub fn fresh(&mut self, stem: &str) -> String {
        let count = self.counts.entry(stem.into()).or_default();
        *count += 1;
        if *count == 1 { stem.into() } else { format!("{stem}{count}") }
    }

    pub fn count(&self) -> usize {
        self.bound.len()
    }

    /// Has `expression` stand for `handle`, and for the `size` bytes that it points to.
    pub fn bind(&mut self, handle: Handle, size: usize, expression: String) {
        self.bound.push((handle.0, size, expression));
    }

    /// The expression for `handle`, if it is a known object or lies in known memory.
    pub fn find(&self, Handle(address): Handle) -> Option<String> {
        self.bound.iter().rev().find_map(|(start, size, name)| {
            match address.checked_sub(*start)? {
                0 => Some(name.clone()),
                offset => (offset < *size).then(|| format!("(char *){name} + {offset}")),
            }
        })
    }
}

/// What a variable of the C type `ty` is called: `queue` for a `ur_queue_handle_t`.
pub(super) fn stem(ty: &str) -> &str {
    match ty.strip_suffix("_handle_t") {
        Some(object) => object.trim_start_matches("ur_").trim_start_matches("exp_"),
        None if ty.ends_with('*') => "memory",
        None => "value",
    }
}
