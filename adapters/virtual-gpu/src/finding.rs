//! What the driver holds its caller to.

use std::fmt;

/// The kind of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// Two commands touch the same bytes in no order, and one writes.
    Hazard,
    /// The caller broke another of Level Zero's rules.
    Usage,
}

/// One rule for callers.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// A name for what was done wrong, which never changes.
    pub token: &'static str,
    /// Its kind.
    pub check: Check,
    /// Whether the specification forbids it. Otherwise it is only unwise.
    pub is_error: bool,
    /// What would have been right.
    pub expected: &'static str,
    /// The part of the specification that it rests on.
    pub clause: &'static str,
}

macro_rules! rules {
    ($($token:ident: $check:ident, $severity:ident, $expected:literal, $clause:literal;)*) => {
        impl Rule {
            $(
                #[doc = $clause]
                pub const $token: &Self = &Self {
                    token: stringify!($token),
                    check: Check::$check,
                    is_error: rules!(@$severity),
                    expected: $expected,
                    clause: concat!("Level Zero, ", $clause),
                };
            )*

            /// Every rule.
            pub const ALL: &[&Self] = &[$(Self::$token),*];
        }
    };
    (@error) => { true };
    (@warning) => { false };
}

rules! {
    UNORDERED: Hazard, error, "an order between the two commands",
        "Execution Barriers: commands may end in any order, unless an in-order list, a barrier, an event or a fence orders them";
    UNPROMISED_ORDER: Hazard, warning, "an order that the specification gives",
        "zeCommandListAppendBarrier: only a barrier with no events, or a fence, waits for earlier commands. Intel's driver stalls in more places";
    IN_FLIGHT: Usage, error, "a wait for the commands that use it",
        "each call that destroys, frees, resets or executes something: the device must no longer refer to it";
    TOLERATED_IN_FLIGHT: Usage, warning, "a wait for the commands that use it",
        "zeCommandListDestroy and zeFenceDestroy: the device must no longer refer to it. Intel's driver waits for an immediate list, and keeps a fence on the host";
    RESET_IN_FLIGHT: Usage, warning, "a wait for the commands that use it",
        "Events and Fences: each has two states, so a reset races with a signal or a wait that is still to come";
    AFTER_END: Usage, error, "an object that still exists",
        "each call that destroys or frees something: the driver may reclaim it at once";
    HAS_CHILDREN: Usage, error, "the end of what was made from it first",
        "zeEventPoolDestroy, zeCommandQueueDestroy and zeModuleDestroy: events, fences and kernels end before what they were made from";
    LEAKED: Usage, warning, "the end of the context's objects first",
        "zeContextDestroy: the driver may free what belongs to the context, but need not";
    PILED_UP: Usage, error, "no lasting growth",
        "each call that destroys or frees something: the driver keeps an object until then";
    KEPT: Usage, warning, "no lasting growth",
        "each call that destroys or frees something: the driver keeps an object until then. So few may yet be a cache";
    LIST_STATE: Usage, error, "a list of the right kind and state",
        "Command Lists: a regular list is appended to while open and executed once closed, and only an immediate one is waited for";
    CLOSED_TWICE: Usage, warning, "an open list",
        "zeCommandListClose: it makes an open list ready, and nothing is said of a closed one";
    WRONG_QUEUE: Usage, error, "a queue that fits",
        "Command Queues: a list runs in its own queue group, a kernel in a group that computes, and a fence on its own queue";
    OTHER_CONTEXT: Usage, warning, "objects of one context",
        "each call that appends: the list, its events and its memory share a context. Intel's driver does not mind";
    COUNTER_BASED: Usage, error, "a signal from an in-order list, and no reset",
        "Counter Based Events: only an in-order list signals one, and nothing resets it";
    OUT_OF_BOUNDS: Usage, error, "bytes within the allocation or the image",
        "each call that copies or fills: the device must be able to reach the memory";
    UNDEFINED_VALUE: Usage, error, "a value of the enum",
        "each call that takes an enum: a value past the last is an invalid enumeration";
}

impl Rule {
    /// The rule with this token.
    pub fn named(token: &str) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|rule| rule.token == token)
    }
}

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule.
    pub rule: &'static Rule,
    /// The function of Level Zero that broke it.
    pub call: String,
    /// The objects and the other calls that are involved. It holds no address.
    pub detail: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rule, call, detail } = self;
        let severity = if rule.is_error { "error" } else { "warning" };
        let check = if rule.check == Check::Hazard { "hazard" } else { "usage" };
        write!(f, "{severity}: {check}: {call}: {}: {detail}\n  {}", rule.token, rule.clause)
    }
}
