//! Finds two commands that touch the same bytes in no order.

use super::{Handle, Id, Node};
use crate::driver::region::Region;
use crate::{Finding, Rule};
use std::collections::{BTreeMap, BTreeSet};

/// A read or a write by a copy or a fill.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub region: Region,
    pub is_write: bool,
    /// The allocation or the image that holds it, and that one's address.
    pub within: Option<(Handle, usize)>,
}

impl Access {
    fn verb(&self) -> &'static str {
        if self.is_write { "writes" } else { "reads" }
    }
}

/// The commands that `node` follows, directly or not, by the edges that `edges` gives.
fn ancestors(nodes: &BTreeMap<Id, Node>, node: &Node, edges: fn(&Node) -> Vec<Id>) -> BTreeSet<Id> {
    let (mut found, mut open) = (BTreeSet::new(), edges(node));
    while let Some(id) = open.pop() {
        if let Some(node) = nodes.get(&id).filter(|_| found.insert(id)) {
            open.extend(edges(node));
        }
    }
    found
}

/// The worst race of `node`, which is about to run, with a command that has run.
pub(super) fn find(
    nodes: &BTreeMap<Id, Node>,
    pending: &BTreeSet<Id>,
    node: &Node,
) -> Option<Finding> {
    let mut suspects = Vec::new();
    for ours in &node.command.accesses {
        for (id, other) in nodes {
            if other.known_at.is_some_and(|at| at <= node.epoch) {
                continue;
            }
            let conflicts = |theirs: &&Access| {
                (ours.is_write || theirs.is_write)
                    && ours.region.is_near(&theirs.region)
                    && !pending.contains(id)
            };
            let theirs = other.command.accesses.iter().filter(conflicts);
            suspects.extend(theirs.map(|theirs| (id, other, ours, theirs)));
        }
    }
    if suspects.is_empty() {
        return None;
    }
    let promised = ancestors(nodes, node, |node| node.after.clone());
    suspects.retain(|(id, ..)| !promised.contains(id));
    if suspects.is_empty() {
        return None;
    }
    let usual = ancestors(nodes, node, |node| node.predecessors().collect());
    suspects.sort_by_key(|(id, ..)| usual.contains(id));
    suspects.into_iter().find_map(|(id, other, ours, theirs)| {
        let shared = ours.region.overlap(&theirs.region)?;
        let bytes = match ours.within {
            Some((holder, base)) => {
                format!("bytes {}..{} of {holder}", shared.start - base, shared.end - base)
            }
            None => format!("the same {} bytes of the host's memory", shared.len()),
        };
        // The schedule chose which of the two ran first. The finding names them as submitted.
        let mut both = [(other, theirs), (node, ours)];
        both.sort_by_key(|(node, _)| node.id);
        let [first, second] =
            both.map(|(node, it)| format!("{} {}", node.command.origin, it.verb()));
        Some(Finding {
            rule: if usual.contains(id) { Rule::UNPROMISED_ORDER } else { Rule::UNORDERED },
            call: both[1].0.command.origin.0.into(),
            detail: format!("{first} and {second} {bytes}"),
        })
    })
}
