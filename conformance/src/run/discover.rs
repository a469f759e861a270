//! Who the devices are, and which sub-devices they have.
//!
//! A device's name is a query like any other, probed once: a fault in it costs that query alone.

use super::examinee::{Batch, Context, Examinee};
use crate::judge::Reading;
use crate::probe::Call;
use crate::report::Device;
use crate::vocabulary::CREATE_SUB_DEVICES;
use crate::worker::{Ask, Place, Reply, Session, Task};
use std::collections::BTreeSet;
use ur_conform_expectations::Value;

const IDENTITY: [&str; 6] =
    ["NAME", "UUID", "VENDOR_ID", "DEVICE_ID", "DRIVER_VERSION", "PLATFORM_INFO_NAME"];
pub(super) const PARTITIONING: [&str; 2] = ["PARTITION_MAX_SUB_DEVICES", "MAX_COMPUTE_UNITS"];
/// The root devices that a new worker must recognise, from the first on.
const ANCHORED: usize = 16;

/// Identifies `roots` and their sub-devices, and gives each before its sub-devices.
pub(super) fn discover<'a>(
    session: &mut Session<'_>,
    context: &Context<'_>,
    mut roots: Vec<Examinee<'a>>,
) -> Vec<Examinee<'a>> {
    let selection = &context.setup.selection;
    let wanted = |examinee: &Examinee<'_>| {
        examinee.place.sub.is_some()
            || selection.has_backend(&examinee.device.backend)
                && selection.may_have_root(&examinee.device.id)
    };
    identify(session, context, &mut roots, &[&IDENTITY[..], &PARTITIONING].concat(), &wanted);
    session.anchor(
        roots
            .iter()
            .filter(|root| root.place.root < ANCHORED)
            .filter_map(|root| fingerprint(root, context))
            .collect(),
    );

    let mut all = Vec::new();
    for mut root in roots {
        let (count, parent) = (partition(session, context, &mut root), all.len());
        let subs: Vec<Examinee<'a>> = (0..count)
            .map(|sub| {
                let Device { id, backend, spec, .. } = root.device.clone();
                let device = Device {
                    id: format!("{id}.{sub}"),
                    backend,
                    spec,
                    parent: Some(id),
                    ..Device::default()
                };
                Examinee::new(Place { sub: Some(sub), ..root.place }, device, Some(parent))
            })
            .collect();
        all.push(root);
        all.extend(subs);
    }
    identify(session, context, &mut all, &IDENTITY, &|examinee| examinee.place.sub.is_some());
    for index in 0..all.len() {
        let parent = all[index].parent.map(|parent| &all[parent].device);
        all[index].selected =
            wanted(&all[index]) && selection.has_device(&all[index].device, parent);
    }
    all
}

fn identify(
    session: &mut Session<'_>,
    context: &Context<'_>,
    examinees: &mut [Examinee<'_>],
    names: &[&str],
    wanted: &dyn Fn(&Examinee<'_>) -> bool,
) {
    let table = &context.table;
    // Whether an entry with `skip` selects a device is known only once the rest has been read.
    for listed in [false, true] {
        let mut batch = Batch::new();
        for (position, examinee) in
            examinees.iter_mut().enumerate().filter(|(_, examinee)| wanted(examinee))
        {
            let (known, backend) = (&context.setup.known, examinee.device.backend.clone());
            let deciding: BTreeSet<_> = known.deciding_queries(&backend).collect();
            let more = deciding.iter().filter(|name| !names.contains(name));
            for name in names.iter().chain(more).filter(|n| known.may_skip(&backend, n) == listed) {
                let Some(index) = table
                    .position(name)
                    .filter(|index| context.getters.contains(&table.queries[*index].getter))
                else {
                    continue;
                };
                match examinee.skipped(name, context) {
                    Some(record) => drop(examinee.queries.insert(index, record.into())),
                    None => {
                        let note = (index, deciding.contains(name));
                        batch.add(position, note, Task::Probe(examinee.place, index));
                    }
                }
            }
        }
        for ((position, (index, decides)), record) in batch.run(session) {
            let name = &table.queries[index].name;
            let examinee = &mut examinees[position];
            examinee.queries.insert(index, record.into());
            if let Some(value) =
                examinee.judge(name, table).and_then(|(_, reading)| reading.value().cloned())
            {
                let number = value.number().and_then(|n| n.try_into().ok()).filter(|_| decides);
                examinee.device.answers.extend(number.map(|number| (name.clone(), number)));
                describe(&mut examinee.device, name, value);
            }
        }
    }
}

fn describe(device: &mut Device, name: &str, value: Value) {
    let number = value.number().and_then(|number| u32::try_from(number).ok());
    match (name, value) {
        ("NAME", Value::Text(text)) => device.name = Some(text),
        ("DRIVER_VERSION", Value::Text(text)) => device.driver_version = Some(text),
        ("PLATFORM_INFO_NAME", Value::Text(text)) => device.platform = Some(text),
        ("VENDOR_ID", _) => device.vendor_id = number,
        ("DEVICE_ID", _) => device.device_id = number,
        ("UUID", Value::List(bytes))
            if bytes.len() == 16 && bytes.iter().any(|byte| byte.number() != Some(0)) =>
        {
            let digits: String = bytes
                .iter()
                .map(|byte| format!("{:02x}", byte.number().unwrap_or_default() as u8))
                .collect();
            device.uuid = Some(
                [&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]]
                    .join("-"),
            );
        }
        _ => {}
    }
}

/// A read by which a new worker shows that it has found the same device.
fn fingerprint(root: &Examinee<'_>, context: &Context<'_>) -> Option<Task> {
    ["UUID", "NAME"].iter().find_map(|name| {
        let (judgement, reading) = root.judge(name, &context.table)?;
        let query = context.table.position(name)?;
        let size = root.queries[&query].probe.saw(Call::Read)?.lent;
        let harmless = judgement
            .breaches
            .iter()
            .all(|breach| breach.check == ur_conform_expectations::Check::ShortBuffer);
        (harmless && matches!(reading, Reading::Sound(_)))
            .then_some(Task::Again(root.place, Ask { query, size }))
    })
}

/// Splits `root` if it says that it can be split, and gives the number of its sub-devices.
fn partition(session: &mut Session<'_>, context: &Context<'_>, root: &mut Examinee<'_>) -> usize {
    let number = |name| match root.judge(name, &context.table)?.1 {
        Reading::Sound(value) => u32::try_from(value.number()?).ok(),
        _ => None,
    };
    let [Some(2..), Some(units)] = PARTITIONING.map(number) else { return 0 };
    let record = root
        .skipped(CREATE_SUB_DEVICES, context)
        .unwrap_or_else(|| session.anchor(vec![Task::Partition(root.place, units)]).remove(0));
    let count = if let Some(Reply::SubDevices(Ok(count))) = record.reply() { *count } else { 0 };
    root.tasks.insert(CREATE_SUB_DEVICES.into(), ("partition", record));
    count
}
