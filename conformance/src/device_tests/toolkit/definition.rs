//! How a test is defined.

use super::*;
use crate::model::Reply;
use ur_conform_adapters::ur::{Fixtures, surroundings};
use ur_conform_expectations::commands::{self, Mode, Sequence};
use ur_conform_expectations::{Table, family};
use ur_conform_virtual_gpu::Schedule;

/// The objects that a test needs to write to a buffer.
pub const WITH_BUFFER: &[&str] = &["command_queue", "buffer", "event"];

type Body = dyn Fn(&Trial<'_>, Option<&Sequence>) -> Result + Send + Sync;

/// One use of a device, and what must come of it.
pub(crate) struct DeviceTest {
    /// In lower case, and like no rule's.
    pub name: String,
    pub family: &'static str,
    /// What it proves, for people.
    pub statement: String,
    /// The device queries that it rests on. If one fails, it is blocked.
    pub inputs: Vec<QueryName>,
    /// The queries of other objects whose answers it holds to what then happens.
    pub verifies: Vec<QueryName>,
    /// The families of the objects that it uses. If one cannot be made, it is blocked.
    pub needs: Vec<&'static str>,
    /// The tests that show that its means work at all. If one fails, it is blocked.
    pub controls: Vec<&'static str>,
    /// Whether it is still run where a control found only that results do not come back, as on a
    /// simulator. It can then fail for a refusal, and is blocked where it comes to a result.
    pub checks_calls: bool,
    pub on_sub_devices: bool,
    pub uses_peer: bool,
    /// Whether it makes the same few calls with each of many values.
    pub is_sweep: bool,
    /// Whether its calls are [strict](Call::strict).
    pub is_strict: bool,
    /// The function of UR that it is one of the generated tests of.
    pub function: Option<&'static str>,
    /// Where its sequences of commands come from, if it is made of them. Each is a task.
    pub sequences: Option<&'static commands::Test>,
    requirements: Vec<Requirement>,
    body: Box<Body>,
}

/// What has to be so for a test to be tried.
#[derive(Clone, Copy)]
enum Requirement {
    Yes(QueryName),
    No(QueryName),
    Flag(QueryName, u32),
    Since(Release),
    Exclusive,
}

/// A test that lacks its body.
#[must_use]
pub struct Definition(DeviceTest);

/// Begins a test. Unless more is said, it is for root devices, and needs only a context.
pub fn test(name: impl Into<String>, statement: impl Into<String>) -> Definition {
    Definition(DeviceTest {
        name: name.into(),
        family: "",
        statement: statement.into(),
        inputs: Vec::new(),
        verifies: Vec::new(),
        needs: vec!["context"],
        controls: Vec::new(),
        checks_calls: false,
        on_sub_devices: false,
        uses_peer: false,
        is_sweep: false,
        is_strict: false,
        function: None,
        sequences: None,
        requirements: Vec::new(),
        body: Box::new(|_, _| unreachable!("a definition ends with its body")),
    })
}

/// The tests of `files`, as members of `family`.
pub fn in_family<const N: usize>(
    family: &'static str,
    files: [Vec<DeviceTest>; N],
) -> Vec<DeviceTest> {
    files.into_iter().flatten().map(|test| DeviceTest { family, ..test }).collect()
}

impl Definition {
    /// It is unsupported unless the device's answer to `query` is true, or above 0.
    pub fn requires(self, query: QueryName) -> Self {
        self.only_if(Requirement::Yes(query)).reads(&[query])
    }

    /// It is unsupported unless the device's answer to `query` is false, or 0.
    pub fn requires_no(self, query: QueryName) -> Self {
        self.only_if(Requirement::No(query)).reads(&[query])
    }

    /// It is unsupported unless the device's answer to `query` has `flag`.
    pub fn requires_flag(self, query: QueryName, flag: u32) -> Self {
        self.only_if(Requirement::Flag(query, flag)).reads(&[query])
    }

    /// It is unsupported in releases before `first`, whose header lacks its clause.
    pub fn since(self, first: Release) -> Self {
        self.only_if(Requirement::Since(first))
    }

    /// It is unsupported unless the device can access USM of `kind`.
    pub fn requires_usm(self, kind: Usm) -> Self {
        self.requires_flag(kind.query(), DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS)
    }

    /// Its body asks the device these `queries`.
    pub fn reads(mut self, queries: &[QueryName]) -> Self {
        for query in queries {
            if !self.0.inputs.contains(query) {
                self.0.inputs.push(*query);
            }
        }
        self
    }

    /// Its body holds the answers to these `queries` of other objects to what then happens.
    pub fn verifies(mut self, queries: &[QueryName]) -> Self {
        self.0.verifies.extend(queries);
        self
    }

    /// It uses objects of these `families`.
    pub fn uses(mut self, families: &[&'static str]) -> Self {
        self.0.needs.extend(families);
        self
    }

    /// It uses a program and its kernels, with a buffer for their results.
    pub fn uses_kernels(self) -> Self {
        self.uses(WITH_BUFFER).uses(&["program", "kernel"])
    }

    /// It also uses another root device, so no other job runs beside it.
    pub fn uses_peer(mut self) -> Self {
        self.0.uses_peer = true;
        self
    }

    /// It uses no object but the device.
    pub fn without_context(mut self) -> Self {
        self.0.needs.clear();
        self
    }

    /// It is blocked if the earlier test `control` fails.
    pub fn depends_on(mut self, control: &'static str) -> Self {
        self.0.controls.push(control);
        self
    }

    /// Only a kernel's result can bear it out, so it is blocked on a device that gives none.
    pub fn needs_kernel_results(self) -> Self {
        self.uses_kernels().depends_on(KERNELS_RUN)
    }

    /// It checks both calls and data. On a device that gives no data, the calls are still checked.
    pub fn checks_data(mut self) -> Self {
        self.0.checks_calls = true;
        self.depends_on(KERNELS_RUN)
    }

    /// Sub-devices have it too, since it can go otherwise there than on their parent.
    pub fn on_sub_devices(mut self) -> Self {
        self.0.on_sub_devices = true;
        self
    }

    /// Its calls are [strict](Call::strict). Each function's own test of that is run first, and a
    /// function that fails it is called leniently here, so that the fault is reported once.
    pub fn strict(mut self) -> Self {
        self.0.is_strict = true;
        self
    }

    /// It makes the same few calls with each of many values, so one schedule is enough.
    pub fn sweep(mut self) -> Self {
        self.0.is_sweep = true;
        self
    }

    /// It is a generated test of `function`, which only the releases with that function have.
    pub fn of_function(mut self, function: &'static str) -> Self {
        self.0.function = Some(function);
        self
    }

    /// It may take most of the device's memory, or hang it, and so needs `--exclusive`.
    pub fn exclusive(self) -> Self {
        self.only_if(Requirement::Exclusive)
    }

    fn only_if(mut self, requirement: Requirement) -> Self {
        self.0.requirements.push(requirement);
        self
    }

    /// It does `body`.
    pub fn run(self, body: impl Fn(&Trial<'_>) -> Result + Send + Sync + 'static) -> DeviceTest {
        DeviceTest { body: Box::new(move |trial, _| body(trial)), ..self.0 }
    }

    /// It does `body` for each of the sequences of `test`.
    pub fn run_each(
        self,
        test: &'static commands::Test,
        body: fn(&Trial<'_>, &Sequence) -> Result,
    ) -> DeviceTest {
        DeviceTest {
            family: test.family,
            on_sub_devices: test.is_for_sub_devices(),
            sequences: Some(test),
            body: Box::new(move |trial, sequence| {
                body(trial, sequence.expect("it is in the task"))
            }),
            ..self.0
        }
    }
}

impl DeviceTest {
    /// Whether UR promises its statement. If not, whatever it finds is a warning, even a crash.
    pub fn is_promised(&self) -> bool {
        self.sequences.is_none_or(|test| test.is_promised)
    }

    /// How often the virtual GPU may perform it. No schedule changes what a function makes of its
    /// arguments, and the late one is enough for a chain of large copies.
    pub fn most_rounds(&self, sequence: Option<&Sequence>) -> usize {
        match (self.sequences, sequence) {
            _ if self.function.is_some() || self.is_sweep => 1,
            (_, Some(Sequence { mode: Mode::Repeated, .. })) => 1,
            (_, Some(it)) if it.commands.iter().any(|it| it.region[0] > 8 << 20) => 1,
            (Some(test), _) if !test.takes_census => Schedule::ALL.len(),
            _ => usize::MAX,
        }
    }

    /// Every query that it reads.
    pub fn queries(&self) -> impl Iterator<Item = &'static str> {
        self.inputs.iter().chain(&self.verifies).map(|query| query.as_str())
    }

    /// Whether a library that is held to `table` has it.
    pub fn is_in(&self, table: &Table) -> bool {
        self.function.is_none_or(|function| {
            table.function(function).is_some_and(|declared| {
                self.family != family::ERRORS
                    || declared.clauses.iter().any(|clause| !clause.cases.is_empty())
            })
        })
    }

    /// The function that it makes a strict call of, if it is that function's own test of those.
    pub fn inputs_of(&self) -> Option<&'static str> {
        self.function.filter(|_| self.family == family::LIFETIME)
    }

    /// Runs it, or one `sequence` of it, on the device of `fixtures`. Strict calls have found fault
    /// with the `lenient` functions there.
    pub fn run(
        &self,
        fixtures: &Fixtures<'_>,
        sequence: Option<&Sequence>,
        lenient: &[String],
    ) -> Reply {
        let body = |trial: &Trial<'_>| {
            self.requirements.iter().try_for_each(|requirement| requirement.check(trial))?;
            (self.body)(trial, sequence)
        };
        let run = || surroundings::on_dirty_heap(|| Trial::run(fixtures, body));
        if self.is_strict { fixtures.scope.session.strictly(lenient, run) } else { run() }
    }
}

impl Requirement {
    fn check(self, trial: &Trial<'_>) -> Result {
        let table = &trial.session.table;
        match self {
            Self::Yes(query) => Ok(trial.require(query).map(drop)?),
            Self::No(query) => match trial.says(query)? {
                Some(0) => Ok(()),
                Some(_) => unsupported(format!("the device does not say no to {query}")),
                None => unsupported(format!("the device does not answer {query}")),
            },
            Self::Flag(query, flag) if trial.require(query)? as u32 & flag == 0 => {
                let name =
                    table.find(&query).and_then(|query| table.constant(&query.ty.name, flag));
                unsupported(format!(
                    "the device's {query} lacks {}",
                    name.unwrap_or(format!("{flag:#x}"))
                ))
            }
            Self::Since(first) if table.release < first => {
                unsupported(format!("UR {} has no such clause", table.release))
            }
            Self::Exclusive if !trial.session.exclusive => {
                untried("it is tried only under --exclusive")
            }
            Self::Flag(..) | Self::Since(_) | Self::Exclusive => Ok(()),
        }
    }
}

impl std::fmt::Debug for DeviceTest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}
