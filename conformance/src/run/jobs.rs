//! Root devices side by side, each in workers of its own, as far as their hardware allows.
//!
//! What a device is given does not depend on the number of jobs. Only the time at which it starts does.

use super::runner::Runner;
use crate::judge::DeviceRun;
use crate::model::{Device, Record};
use crate::worker::{Error, Workers};
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError, RwLock};
use std::thread::Builder;
use ur_conform_expectations::Table;
use ur_conform_expectations::constants::DEVICE_TYPE_CPU;

/// The host's memory that one job is allowed.
const MEMORY: u64 = 1 << 30;

/// A root device with its sub-devices, and the workers that are theirs alone.
struct Job<'a, 'w> {
    workers: Workers<'w>,
    devices: Vec<DeviceRun<'a>>,
    /// The devices as they were at its start, if it ran beside others and so may be run again.
    before: Option<Vec<DeviceRun<'a>>>,
    shutdown: Result<Option<Record>, Error>,
}

/// What the jobs leave, beside their devices' records.
#[derive(Default)]
pub(super) struct Ends {
    pub shutdowns: Vec<Record>,
    pub notes: Vec<String>,
}

impl<'a> Runner<'a, '_, '_> {
    /// Does `work` for each root device that `has_work`, or has a sub-device that does, at most
    /// `jobs` at a time.
    pub fn for_each_root(
        &mut self,
        jobs: Option<NonZeroUsize>,
        has_work: impl Fn(&DeviceRun<'_>) -> bool,
        work: impl Fn(&mut Runner<'_, '_, '_>) + Sync,
    ) -> Result<Ends, Error> {
        let mut all: Vec<Job<'_, '_>> = Vec::new();
        let is_in_process = self.workers.is_in_process();
        for device in std::mem::take(&mut self.devices) {
            // A debugger watches one process, which therefore has all the devices.
            if all.is_empty() || device.parent.is_none() && !is_in_process {
                all.push(Job {
                    workers: self.workers.fork(),
                    devices: Vec::new(),
                    before: None,
                    shutdown: Ok(None),
                });
            }
            all.last_mut().expect("a root comes first").devices.push(device);
        }

        let (plan, seed, peers) = (self.plan, self.seed, &RwLock::new(()));
        let run = |job: &mut Job<'a, '_>| {
            let devices = std::mem::take(&mut job.devices);
            // Each process has virtual GPUs of its own, so a peer there is no other job's device.
            let peers = devices[0].device.virtual_profile().is_none().then_some(peers);
            let mut runner = Runner { workers: &mut job.workers, plan, seed, devices, peers };
            work(&mut runner);
            job.devices = runner.devices;
            job.shutdown = job.workers.shut_down(|| {});
        };
        let busy = all.iter_mut().filter(|job| job.devices.iter().any(&has_work));
        let queues = queues(busy, |one, other| {
            let [one, other] = [one, other].map(|job| Hardware::of(&job.devices[0], &plan.table));
            one.may_overlap(&other)
        });
        let threads = match queues.len() {
            1 => 1,
            several => several.min(jobs.map_or_else(affordable, NonZeroUsize::get)),
        };
        let queues = Mutex::new(queues.into_iter());
        let next = || queues.lock().unwrap_or_else(PoisonError::into_inner).next();
        let serve = || {
            for job in std::iter::from_fn(next).flatten() {
                job.before = (threads > 1).then(|| job.devices.clone());
                run(job);
            }
        };
        std::thread::scope(|scope| {
            // Where the system starts no more threads, those that there are do it all.
            (1..threads).for_each(|_| drop(Builder::new().spawn_scoped(scope, serve)));
            serve();
        });

        let mut ends = Ends::default();
        // A worker opens every device, and a driver may admit one process at a time. CUDA's does so
        // in its exclusive compute mode.
        for job in &mut all {
            if let Some(devices) = job.before.take().filter(|_| job.workers.was_refused()) {
                ends.notes.push(format!(
                    "{} was tested by itself, since its driver did not start beside another job's",
                    devices[0].device.id
                ));
                (job.workers, job.devices) = (self.workers.fork(), devices);
                run(job);
            }
        }
        for job in all {
            self.workers.join(job.workers);
            self.devices.extend(job.devices);
            ends.shutdowns.extend(job.shutdown?);
        }
        Ok(ends)
    }
}

/// The default number of jobs: one for each core, as far as the free memory goes.
fn affordable() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    cores.min((ur_conform_adapters::free_host_memory() / MEMORY) as usize).max(1)
}

/// Puts `jobs` in as many queues as it can, so that any two which `overlap` are in one.
fn queues<T>(jobs: impl Iterator<Item = T>, overlap: impl Fn(&T, &T) -> bool) -> Vec<Vec<T>> {
    let mut queues: Vec<Vec<T>> = Vec::new();
    for job in jobs {
        let shares = |queue: &mut Vec<T>| queue.iter().any(|other| overlap(other, &job));
        let mut joined = Vec::from_iter(queues.extract_if(.., shares).flatten());
        joined.push(job);
        queues.push(joined);
    }
    queues
}

/// What is known of the hardware behind a root device.
struct Hardware<'a> {
    device: &'a Device,
    may_be_cpu: bool,
}

impl<'a> Hardware<'a> {
    fn of(run: &'a DeviceRun<'_>, table: &Table) -> Self {
        let kind = run.judge("TYPE", table).and_then(|(_, reading)| reading.value()?.number());
        Self { device: &run.device, may_be_cpu: kind.is_none_or(|it| it == DEVICE_TYPE_CPU.into()) }
    }

    /// Whether one's tests could take the other's memory or time. In doubt they could.
    fn may_overlap(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.device, other.device);
        // A virtual GPU is a part of its worker, and its schedules do not follow the clock.
        if ours.virtual_profile().is_some() || theirs.virtual_profile().is_some() {
            return false;
        }
        if self.may_be_cpu && other.may_be_cpu {
            return true;
        }
        if let Some((ours, theirs)) = ours.uuid.as_ref().zip(theirs.uuid.as_ref()) {
            return ours == theirs;
        }
        let vendors_differ = ours.vendor_id.zip(theirs.vendor_id).is_some_and(|(a, b)| a != b);
        // One platform lists no device twice.
        !vendors_differ && (&ours.backend, &ours.platform) != (&theirs.backend, &theirs.platform)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;
    use ur_conform_virtual_gpu::PROFILES;

    /// A device from the words `BACKEND TYPE VENDOR UUID`, where `?` is not told.
    fn device(words: &str) -> (Device, bool) {
        let words = Vec::from_iter(words.split(' '));
        let device = Device {
            backend: words[0].into(),
            name: (words[1] == "virtual").then(|| PROFILES[0].device_name()),
            vendor_id: words[2].parse().ok(),
            uuid: (words[3] != "?").then(|| words[3].into()),
            ..Device::default()
        };
        (device, ["cpu", "?"].contains(&words[1]))
    }

    #[rstest]
    #[case::two_cards("cuda gpu 1 a", "cuda gpu 1 b", false)]
    #[case::two_cards_with_no_uuid("opencl gpu 1 ?", "opencl gpu 1 ?", false)]
    #[case::one_card_through_two_adapters("zero gpu 1 a", "opencl gpu 1 a", true)]
    #[case::two_cards_through_two_adapters("zero gpu 1 a", "opencl gpu 1 b", false)]
    #[case::perhaps_one_card("hip gpu 1 a", "opencl gpu 1 ?", true)]
    #[case::two_vendors("hip gpu 1 a", "opencl gpu 2 ?", false)]
    #[case::two_cpu_drivers("opencl cpu 1 a", "opencl cpu 2 b", true)]
    #[case::perhaps_a_cpu("opencl cpu 1 a", "native ? 2 b", true)]
    #[case::a_cpu_and_a_card("opencl cpu 1 a", "zero gpu 1 b", false)]
    #[case::virtual_gpus("zero virtual 1 a", "zero virtual 1 a", false)]
    fn devices_take_turns_where_they_may_share_hardware(
        #[case] one: &str,
        #[case] other: &str,
        #[case] expected: bool,
    ) {
        let devices = [one, other].map(device);
        let [one, other] =
            devices.each_ref().map(|(device, is_cpu)| Hardware { device, may_be_cpu: *is_cpu });
        assert_eq!([one.may_overlap(&other), other.may_overlap(&one)], [expected; 2]);
    }

    #[test]
    fn a_job_that_overlaps_two_others_joins_their_queues() {
        let overlap = |a: &u32, b: &u32| a & b != 0;
        assert_eq!(queues([1, 2, 4, 3].into_iter(), overlap), [vec![4], vec![1, 2, 3]]);
    }
}
