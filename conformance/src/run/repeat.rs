//! The tasks of the `stable` check: every query again, in another order and from several threads.

use super::examinee::{Batch, Examinee};
use super::gather::Stage;
use crate::probe::Call;
use crate::vocabulary::CONCURRENCY;
use crate::worker::{Ask, Ending, Place, Record, Reply, Task};
use ur_conform_expectations::{Getter, family};

/// The getters that UR allows to be called from several threads at once.
const THREAD_SAFE: [Getter; 5] =
    [Getter::LoaderConfig, Getter::Adapter, Getter::Platform, Getter::Device, Getter::Context];

impl Stage<'_, '_, '_> {
    /// Asks each query once more, the last one first.
    pub fn ask_again(&mut self) {
        let mut batch = Batch::new();
        for (position, examinee) in self.examinees.iter().enumerate().rev() {
            for ask in repeatable(examinee).rev() {
                batch.add(position, ask.query, Task::Again(examinee.place, ask));
            }
        }
        for ((position, query), record) in batch.run(self.session) {
            self.examinees[position]
                .queries
                .entry(query)
                .and_modify(|evidence| evidence.repeats.push(record));
        }
    }

    /// Asks the thread-safe queries from several threads. If that kills the worker, each is raced by
    /// itself, to find the one to blame.
    pub fn race(&mut self) {
        let is_thread_safe =
            |ask: &Ask| THREAD_SAFE.contains(&self.context.table.queries[ask.query].getter);
        let allowed = self
            .examinees
            .iter()
            .enumerate()
            .filter(|(_, examinee)| examinee.skipped(CONCURRENCY, self.context).is_none());
        let (owners, asks): (Vec<usize>, Vec<(Place, Ask)>) = allowed
            .flat_map(|(position, examinee)| {
                repeatable(examinee)
                    .filter(is_thread_safe)
                    .map(move |ask| (position, (examinee.place, ask)))
            })
            .unzip();
        if asks.is_empty() {
            return;
        }
        let together = self.session.run(&[Task::Threads(asks.clone())]).remove(0);
        let records = match together.ending {
            Ending::Died(..) => self
                .session
                .run(&asks.iter().map(|ask| Task::Threads(vec![*ask])).collect::<Vec<_>>()),
            _ => vec![together.clone()],
        };
        let mut blamed = false;
        for (first, record) in records.into_iter().enumerate() {
            let mut repeat = |offset: usize, record| {
                if let Some((owner, (_, ask))) =
                    owners.iter().zip(&asks).nth(first.saturating_add(offset))
                {
                    self.examinees[*owner]
                        .queries
                        .entry(ask.query)
                        .and_modify(|evidence| evidence.repeats.push(record));
                }
            };
            match record.ending {
                Ending::Replied(Reply::Differences(differences)) => {
                    for (offset, seen) in differences {
                        let ending = Ending::Replied(Reply::Done);
                        repeat(
                            offset,
                            Record {
                                seen: vec![seen],
                                ending,
                                output: None,
                                worker: record.worker,
                            },
                        );
                    }
                }
                Ending::Died(..) => {
                    blamed = true;
                    repeat(0, record);
                }
                _ => {}
            }
        }
        if !blamed {
            self.examinees[owners[0]]
                .tasks
                .insert(CONCURRENCY.into(), (family::CONTRACT, together));
        }
    }
}

/// The queries that have harmed no worker so far, each with a buffer that has room to spare.
fn repeatable<'a>(examinee: &'a Examinee<'_>) -> impl DoubleEndedIterator<Item = Ask> + 'a {
    examinee.queries.iter().filter(|_| examinee.selected).filter_map(|(&query, evidence)| {
        Some(Ask {
            query,
            size: evidence.probe.saw(Call::ReadLarger).filter(|_| evidence.is_whole())?.lent,
        })
    })
}
