//! `ur-conform explain`

mod history;
mod query;

use crate::cli::console;
use crate::device_tests::DeviceTest;
use crate::error::Failure;
use crate::exit::Exit;
use crate::model::Spec;
use crate::text::{BOLD, hanging, nearest, printable};
use crate::vocabulary::{self, Vocabulary, key};
use std::path::Path;
use ur_conform_adapters::driver_tests;
use ur_conform_expectations::rules::{self, Rule, Scope};
use ur_conform_expectations::{Release, Table, family};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// A query under any name that it has had, a rule, or any test's name or id
    #[arg(value_name = "QUERY")]
    name: String,
    /// A built-in table such as 2025.2, or a ur_api.h [default: the latest release]
    #[arg(long, value_name = "RELEASE|FILE", env = "UR_CONFORM_SPEC", value_hint = clap::ValueHint::FilePath)]
    spec: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("no query or test is named `{}`{}", printable(.typed), hint(.near))]
struct Unknown {
    typed: String,
    near: Vec<String>,
}

fn hint(near: &[String]) -> String {
    match near {
        [] => "; `ur-conform list` prints the tests of each device".into(),
        [only] => format!("; did you mean `{only}`?"),
        several => format!("; did you mean one of these?\n  {}", several.join("\n  ")),
    }
}

/// A title, and labelled paragraphs under it.
struct Page(String);

impl Page {
    fn new(title: &str) -> Self {
        Self(format!("{BOLD}{title}{BOLD:#}\n"))
    }

    /// Adds `lines` beside `label`, or nothing if there are none.
    fn add<L: AsRef<str>>(&mut self, mut label: &str, lines: impl IntoIterator<Item = L>) {
        for line in lines {
            let line = printable(line.as_ref());
            let indent = line.len() - line.trim_start().len();
            let text = hanging(&line[indent..], 12 + indent.max(2));
            self.0 += &format!("  {:10}{}{text}\n", std::mem::take(&mut label), &line[..indent]);
        }
    }
}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        let table = match &self.spec {
            Some(typed) => Spec::parse(typed, Path::new(""))?.table()?,
            None => Table::builtin(Release::LATEST),
        };
        let name = key(self.name.rsplit("::").next().unwrap_or_default());
        let page = query::page(&name, &table)
            .or_else(|| {
                rules::all().find(|rule| key(rule.name) == name).map(|found| rule(found, &table))
            })
            .or_else(|| DeviceTest::all().find(|found| key(&found.name) == name).map(device_test))
            .or_else(|| other(&name))
            .ok_or_else(|| Unknown { near: near(&name, &table), typed: self.name })?;
        console::print(&page.0)?;
        Ok(Exit::Success)
    }
}

fn rule(rule: &Rule, table: &Table) -> Page {
    let mut page = Page::new(rule.name);
    let devices = match rule.scope() {
        Scope::Any => "every device",
        Scope::Root => "root devices",
        Scope::Sub => "sub-devices",
    };
    page.add("rule", [rule.statement]);
    page.add("severity", [rule.describe_severity()]);
    page.add("source", [rule.source]);
    page.add("family", table.find(rule.main()).map(|main| main.family));
    page.add("tests", [devices]);
    page.add("reads", rule.inputs().iter().map(ToString::to_string));
    page
}

fn device_test(test: &DeviceTest) -> Page {
    let mut page = Page::new(&test.name);
    page.add("test", [&test.statement]);
    page.add("family", [test.family]);
    page.add("reads", test.queries());
    page.add("makes", &test.needs);
    page.add("rests on", &test.controls);
    page
}

/// The tests that the harness itself brings.
fn other(name: &str) -> Option<Page> {
    let misuse = "A null handle, an unknown query, and each wrong pairing of size and buffer give the specified error";
    let own = [
        (vocabulary::STARTUP, "The library starts and lists its devices"),
        (vocabulary::SHUTDOWN, "The library shuts down without a crash or a hang"),
        (vocabulary::ARGUMENTS, misuse),
        (vocabulary::CONCURRENCY, "The device survives queries from several threads at once"),
        (
            vocabulary::NATIVE_HANDLE,
            "The native API can be asked through the device's native handle",
        ),
        (vocabulary::RELEASE_OBJECTS, "The objects that were made on the device can be released"),
        (vocabulary::CREATE_SUB_DEVICES, "A device that says it can be split can be"),
    ];
    let objects = family::OBJECTS.iter().flat_map(|object| {
        let creation = (
            vocabulary::creation(object.family),
            "The object can be made, unless the device says that it has none",
        );
        object
            .made
            .then_some(creation)
            .into_iter()
            .chain([(vocabulary::arguments(object.family), misuse)])
    });
    let native = driver_tests().map(|(_, test)| (test.name, test.contract.statement()));
    let named = own.into_iter().chain(native);
    let mut all = named.map(|(name, statement)| (name.to_string(), statement)).chain(objects);
    let (title, statement) = all.find(|(found, _)| key(found) == name)?;
    let mut page = Page::new(&title);
    page.add("test", [statement]);
    Some(page)
}

/// The names that hold `name`, or else the one that it is most likely a slip for.
fn near(name: &str, table: &Table) -> Vec<String> {
    let vocabulary = Vocabulary::new(Some(table), []);
    let known = || vocabulary.tests().iter().map(String::as_str);
    let mut found = Vec::from_iter(known().filter(|known| name.len() > 2 && known.contains(name)));
    found.sort_by_key(|known| known.len());
    if found.is_empty() {
        found.extend(nearest(name, known()));
    }
    let is_query = |name: &str| query::newest(name, table).is_some();
    found
        .into_iter()
        .take(10)
        .map(|name| if is_query(name) { name.into() } else { name.to_lowercase() })
        .collect()
}
