//! A standalone C program that fails while a finding's fault is there.

use super::expression::{self, Writer, string};
use super::needed::needed;
use super::steps::Unshown;
use super::witness::Witness;
use crate::model::{Device, Finding, GetterCall, Record, Test};
use crate::text::{clipped, shell_word};
use std::ffi::OsString;
use std::time::Duration;
use ur_conform_adapters::Handle;
use ur_conform_adapters::log::{Argument, Step};
use ur_conform_adapters::ur::surroundings::DISPATCH;
use ur_conform_expectations::{Check, Kind, ResultCode, Table, family};
use ur_conform_virtual_gpu::Rule;

/// The functions that programs share, each under a line with the text that shows its use.
const SUPPORT: &str = include_str!("support.c");
/// Lazy binding would write to the stack that `clear_stack` has just cleared.
const BIND_NOW: &str =
    "#if __has_attribute(noplt)\n#define UR_APIEXPORT __attribute__((noplt))\n#endif\n";

/// All that a program is written from.
pub(crate) struct Reproducer<'a> {
    pub test: &'a Test,
    pub finding: &'a Finding,
    pub records: &'a [&'a Record],
    pub table: &'a Table,
    /// Its device and the position of that one's root in the library's list, unless the test is
    /// of the whole library.
    pub device: Option<(&'a Device, usize)>,
    /// The variables that steer UR.
    pub variables: Vec<(&'a str, &'a str)>,
    pub timeout: Duration,
    /// The words of the command that builds it, with the library that was tested.
    pub build: Vec<OsString>,
}

/// The program, or why no small one shows the finding.
pub(crate) fn program(of: &Reproducer<'_>) -> Result<String, Unshown> {
    if of.finding.call == GetterCall::Threaded.name() {
        return Err("it takes several threads".into());
    }
    if [Rule::PILED_UP.token, Rule::KEPT.token].contains(&&*of.finding.got) {
        return Err("it counts the driver's objects over many rounds".into());
    }
    let witness = Witness::of(of.finding, of.records, of.table).ok_or("no call shows it")?;
    // The latest record's worker has made the most. Those of one test share their worker,
    // unless it crashed in between.
    let record = match &witness {
        Witness::Query(call) => call.record,
        Witness::Values(reads) => reads
            .iter()
            .map(|read| read.record)
            .max_by_key(|record| record.setup.len())
            .ok_or("no query answered")?,
        Witness::Steps(record, _) => record,
    };
    let mut writer = Writer::new(of.table);
    for (name, value) in &of.variables {
        writer.line(format!(
            "setenv({}, {}, 0);",
            string(name.as_bytes()),
            string(value.as_bytes())
        ));
    }
    if family::uses_device(&of.test.family) {
        writer.line(format!("setenv(\"{}\", \"{}\", 0);", DISPATCH.0, DISPATCH.1));
    }
    if let Some(Step::Heap(byte)) = record.steps.iter().find(|it| matches!(it, Step::Heap(_))) {
        writer.line(format!("dirty_heap({byte});"));
    }
    if of.finding.check == Check::Timeout {
        writer.line(format!("alarm({});", of.timeout.as_secs() + 2));
    }
    let is_beneath = matches!(of.finding.check, Check::Hazard | Check::Usage);
    if is_beneath {
        let [rule, call] = [&of.finding.got, &of.finding.call].map(|text| string(text.as_bytes()));
        writer.line(format!("fail_on({rule}, {call});"));
    }
    let made =
        record.setup.iter().position(|step| *step == Step::Shared).unwrap_or(record.setup.len());
    let (start, shared) = record.setup.split_at(made);
    let shared = &needed(shared, witness.records().into_iter().flat_map(|own| &own.steps))[..];
    match of.device {
        Some((device, root)) => {
            writer.pick(device, root, start, &[shared, &record.steps].concat())?
        }
        None => writer.steps(start, None)?,
    }
    writer.steps(shared, None)?;
    let own = || {
        record
            .steps
            .iter()
            .take_while(|step| !matches!(step, Step::Query(_)))
            .cloned()
            .collect::<Vec<_>>()
    };
    match &witness {
        Witness::Query(call) => {
            writer.steps(&own(), None).and_then(|()| writer.query(call, of.finding))?
        }
        Witness::Values(reads) => {
            writer.steps(&own(), None).and_then(|()| writer.values(reads, of.finding))?
        }
        Witness::Steps(..) if is_beneath => writer.steps(&record.steps, None)?,
        Witness::Steps(_, Some(at)) => writer.steps(&record.steps, Some((*at, of.finding)))?,
        // It died between two calls, as in the host's own use of memory that the driver gave.
        Witness::Steps(_, None) if of.finding.check == Check::Crash => {
            writer.steps(&record.steps, None)?
        }
        Witness::Steps(_, None) => {
            writer.steps(&record.steps, None)?;
            return Err("it rests on reasoning about several answers".into());
        }
    }
    if writer.lacks_origin {
        return Err("it uses an object that none of its calls made".into());
    }
    Ok(assemble(of, &writer))
}

impl Writer<'_> {
    /// Starts the loader and finds `device`, in place of the suite's own `start`, which lists
    /// every device of this machine. Other devices that `later` steps use are found too.
    fn pick(
        &mut self,
        device: &Device,
        root: usize,
        start: &[Step],
        later: &[Step],
    ) -> Result<(), Unshown> {
        let listing = start
            .iter()
            .position(|step| matches!(step, Step::Call(call) if call.function == "urAdapterGet"));
        self.steps(&start[..listing.unwrap_or(0)], None)?;
        let (mut roots, mut adapter) = (Vec::new(), Handle::NULL);
        for pair in start.windows(2) {
            let [Step::Call(call), Step::Return(_, _, outputs)] = pair else { continue };
            match (&*call.function, call.arguments.first().map(|(_, first)| first)) {
                ("urPlatformGet", Some(Argument::Handle(own))) => adapter = *own,
                ("urPlatformGet", Some(Argument::List(own))) => {
                    adapter = if let [Argument::Handle(own)] = own[..] { own } else { adapter }
                }
                ("urDeviceGet", Some(Argument::Handle(platform))) if outputs.len() == 2 => {
                    let devices = outputs[0]
                        .as_chunks()
                        .0
                        .iter()
                        .map(|word| Handle(usize::from_ne_bytes(*word)));
                    roots.extend(
                        devices
                            .filter(|device| *device != Handle::NULL)
                            .map(|device| (device, *platform, adapter)),
                    );
                }
                _ => {}
            }
        }
        let &(_, platform, adapter) = roots.get(root).ok_or("the device was not listed")?;
        let backend = self.backend(&device.backend).ok_or("its backend has no name in ur_api.h")?;
        let number: usize = device
            .id
            .rsplit("::")
            .next()
            .and_then(|rest| rest.split('.').next()?.parse().ok())
            .unwrap_or(0);
        self.line("ur_adapter_handle_t adapter;".into());
        self.line("ur_platform_handle_t platform;".into());
        self.variables.bind(adapter, 0, "adapter".into());
        self.variables.bind(platform, 0, "platform".into());
        for (position, (handle, ..)) in
            roots.iter().enumerate().filter(|(_, other)| other.1 == platform)
        {
            if position == root || later.iter().any(|step| step.mentions(*handle)) {
                let name = self.variables.fresh(if position == root { "device" } else { "peer" });
                let index = number + position - root;
                self.line(format!("ur_device_handle_t {name} = find_device({backend}, {index}, &platform, &adapter);"));
                self.variables.bind(*handle, 0, name);
            }
        }
        Ok(())
    }

    /// The enumerator of the backend that device ids call `backend`.
    fn backend(&self, backend: &str) -> Option<String> {
        let name = backend.strip_prefix("ur_")?.trim_end_matches("_v2");
        let Kind::Enum(all) = &*self.table.find("PLATFORM_INFO_BACKEND")?.ty.kind else {
            return None;
        };
        Some(
            all.iter()
                .find(|constant| constant.name.eq_ignore_ascii_case(name))?
                .symbol
                .to_string(),
        )
    }
}

fn assemble(of: &Reproducer<'_>, writer: &Writer<'_>) -> String {
    let body = folded(&writer.lines);
    let takes_array = of
        .table
        .parameters("urPlatformGet")
        .is_some_and(|all| all.iter().any(|name| name == "NumAdapters"));
    // Each function stands before those that it calls, and C wants them the other way round.
    let mut used = body.clone();
    let mut support: Vec<String> = Vec::new();
    let is_virtual = of.device.is_some_and(|(device, _)| device.virtual_profile().is_some());
    let (before_calls, binding) = if is_virtual { ("clear_stack(), ", BIND_NOW) } else { ("", "") };
    let all = SUPPORT.replace("BEFORE_CALLS ", before_calls);
    let mut parts: Vec<_> =
        all.split("\n\n").filter_map(|part| part.strip_prefix("// ")?.split_once('\n')).collect();
    parts.sort_by_key(|(mark, _)| (*mark != "find_device(", *mark == "expect("));
    for (_, text) in parts.into_iter().filter(|(mark, text)| {
        used.contains(mark) && {
            used += text;
            true
        }
    }) {
        support.insert(
            0,
            text.trim_end()
                .replace("ADAPTER", if takes_array { "&adapters[a], 1" } else { "adapters[a]" }),
        );
    }
    let mut codes = writer.results.clone();
    codes.push(ResultCode::SUCCESS);
    codes.sort_by_key(|code| code.0);
    codes.dedup();
    let cases = codes.iter().filter(|code| code.name().is_some()).map(|code| {
        format!("  if (code == {}) return \"{}\";\n", code.0, expression::result(*code))
    });
    let statics = writer
        .statics
        .iter()
        .map(|(name, rest)| format!("static _Alignas(8) uint8_t {name}{rest}\n\n"));
    let locals = writer.locals.iter().map(|local| format!("  {}\n", local.declaration()));
    // Exit handlers are a part of the library's shutdown, and of no other test.
    let end = if of.device.is_some() { "_Exit(0)" } else { "return 0" };
    // A test that stops at its fault may have made something that it never came to use.
    format!(
        "{}\n\
         #define _DEFAULT_SOURCE\n#include <stdbool.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n{binding}#include <ur_api.h>\n\
         #pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n\
         #pragma GCC diagnostic ignored \"-Wunused-variable\"\n\n\
         {}static ur_result_t result;\n\n\
         static const char *name_of(uint32_t code) {{\n  static char text[24];\n{}  snprintf(text, sizeof text, \"result %u\", code);\n  return text;\n}}\n\n\
         {}\n\n\
         int main(void) {{\n{}  setvbuf(stdout, NULL, _IONBF, 0);\n{body}  puts(\"PASS: the fault did not show\");\n  {end};\n}}\n",
        heading(of),
        String::from_iter(statics),
        String::from_iter(cases),
        support.join("\n\n"),
        String::from_iter(locals),
    )
}

/// The statements, with each run of equal ones as a loop.
fn folded(lines: &[String]) -> String {
    let fold = |run: &[String]| match run.len() {
        1 => format!("  {}\n", run[0]),
        count => format!("  for (int i = 0; i < {count}; i++) {}\n", run[0]),
    };
    lines.chunk_by(|one, next| one == next).map(fold).collect()
}

fn heading(of: &Reproducer<'_>) -> String {
    let Finding { check, expected, got, detail, clause, .. } = of.finding;
    let device = of.device.map(|(device, _)| {
        let unknown = |text: &Option<String>| text.clone().unwrap_or("unknown".into());
        format!(
            "Seen on {}, driver {}, with UR {}.",
            unknown(&device.name),
            unknown(&device.driver_version),
            device.spec
        )
    });
    let lines = [
        Some(format!("Reproduces {}", of.test.id)),
        Some(format!("{check}: expected {expected}, got {got}")),
        detail.clone(),
        clause.clone(),
        device,
        Some("It fails while the fault is there, and exits 0 once it is fixed.".into()),
    ];
    // A line comment ends only at a new line, which a backslash or its trigraph would carry it past.
    let plain = |line: &str| {
        line.replace(|c: char| c == '\\' || !c.is_ascii() || c.is_ascii_control(), "_")
            .replace("??", "?_")
    };
    let about = lines.into_iter().flatten().map(|line| format!("// {}\n", plain(&clipped(&line))));
    // The command ends in a plain word, so nothing in it can reach the next line.
    let build = Vec::from_iter(of.build.iter().map(|word| shell_word(&word.to_string_lossy())));
    let profile = of.device.and_then(|(device, _)| device.virtual_profile());
    let run =
        profile.map(|profile| format!("// Run: ur-conform virtual-gpu {profile} -- ./repro\n"));
    about.chain([format!("// Build: {}\n", build.join(" "))]).chain(run).collect()
}
