//! The `driver` family from probe to judge, on stand-in drivers.

mod level_zero;
mod opencl;

use crate::judge::Judgement;
use crate::model::{Ending, GetterCall, Observation, Record, Reply};
use crate::probe::{self, CallLog};
use std::sync::Mutex;
use ur_conform_adapters::guard::Guarded;
use ur_conform_adapters::shim::ShimDevice;
use ur_conform_adapters::{BACKENDS, DriverTest};
use ur_conform_expectations::Severity;

#[derive(Default)]
struct Seen(Mutex<Vec<Observation>>);

impl CallLog for Seen {
    fn calling(&self, _: GetterCall) {}

    fn saw(&self, observation: Observation) {
        self.0.lock().unwrap().push(observation);
    }

    fn heartbeat(&self) {}

    fn no_thread(&self, _: &std::io::Error) -> ! {
        unreachable!("these tests start no thread")
    }
}

fn tests_of(backend: &str) -> &'static [DriverTest] {
    BACKENDS.iter().find(|it| it.name == backend).unwrap().driver_tests
}

fn run(device: &dyn ShimDevice, test: &DriverTest) -> Judgement {
    let mut buffer = Guarded::default();
    let record = |part| {
        let log = Seen::default();
        let getters = device.getters(test, part);
        let reply = getters.and_then(|all| probe::driver(test, all, &mut buffer, &log));
        let ending = Ending::Replied(reply.unwrap_or_else(Reply::Missing));
        Record { seen: log.0.into_inner().unwrap(), ending, ..Record::not_run("") }
    };
    let judgement = super::judge(test, &Vec::from_iter((0..(test.parts)().len()).map(record)));
    for violation in &judgement.violations {
        assert!(judgement.checked.contains(&violation.check), "{violation:?}");
        assert_eq!(
            violation.clause.is_some(),
            violation.severity == Severity::Error,
            "{violation:?}"
        );
    }
    judgement
}
