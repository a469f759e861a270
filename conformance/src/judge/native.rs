//! The `native` check: each answer against the API beneath it, and against other APIs that show
//! the same device.

use super::DeviceResult;
use super::Reading;
use crate::model::NativeAnswers;
use ur_conform_adapters::shim::{Answer, Reply};
use ur_conform_expectations::native::{self, Agreement, Api, NativeAnswer, Origin};
use ur_conform_expectations::{Check, Query, Severity, Value, Violation};

/// Adds the findings of the `native` check to every query's test.
pub(crate) fn second_opinions(devices: &mut [DeviceResult]) {
    let identities: Vec<(usize, Identity)> = devices
        .iter()
        .enumerate()
        .filter_map(|(index, device)| Some((index, Identity::of(device)?)))
        .collect();
    for index in 0..devices.len() {
        let mut tests = std::mem::take(&mut devices[index].tests);
        let device = &devices[index];
        let twins = twins(devices, &identities, index);
        let twins: Vec<&DeviceResult> = twins.into_iter().map(|twin| &devices[twin]).collect();
        for tested in &mut tests {
            let (Some(query), Reading::Sound(value)) = (tested.query, &tested.reading) else {
                continue;
            };
            if let Some(violation) = compare(device, &twins, &device.table.queries[query], value) {
                if let Err(place) = tested.test.checked.binary_search(&Check::Native) {
                    tested.test.checked.insert(place, Check::Native);
                }
                tested.test.findings.extend(violation.map(Into::into));
            }
        }
        devices[index].tests = tests;
    }
}

/// The warning for a device that lost all its comparisons, through no fault of the driver's.
pub(super) fn unavailable(native_answers: &NativeAnswers) -> Option<Violation> {
    let expected = format!("{} to compare the answers with", native_answers.api.name());
    let violation = Violation::error(Check::Native, "read", expected, "unavailable");
    Some(violation.at(Severity::Warning).because(native_answers.obstacle.as_ref()?))
}

/// The first disagreement with `value`, or nothing if there was nothing to compare it with.
fn compare(
    device: &DeviceResult,
    twins: &[&DeviceResult],
    query: &Query,
    value: &Value,
) -> Option<Option<Violation>> {
    let (api, own) = (device.native_answers.as_ref()?.api, answer(device, &query.name));
    // A shim is no second opinion on itself, and a constant of its own is not worth comparing.
    let (origin, beneath) = match device.layered {
        true => (Origin::Ur(api), own.as_ref()),
        false => (Origin::Shim(own.as_ref()?), None),
    };
    if let Some(Err(code)) = reply(device, &query.name)
        && let Some(violation) = native::unanswered(query, api, *code)
    {
        return Some(Some(violation));
    }
    let others: Vec<_> = twins.iter().filter_map(|twin| answer(twin, &query.name)).collect();
    let mut compared = None;
    for native in beneath.into_iter().chain(&others) {
        match native::compare(query, value, origin, native) {
            Agreement::LeftOut => {}
            Agreement::Agrees => compared = Some(None),
            Agreement::Disagrees(violation) => return Some(Some(violation)),
        }
    }
    compared
}

fn reply<'a>(device: &'a DeviceResult, name: &str) -> Option<&'a Reply> {
    device.native_answers.as_ref()?.replies.get(&device.table.position(name)?)
}

/// What the API beneath `device` said to the query `name`.
fn answer<'a>(device: &'a DeviceResult, name: &str) -> Option<NativeAnswer<'a>> {
    let Answer { bytes, source, derived, alternatives } = reply(device, name)?.as_ref().ok()?;
    let ty = &device.table.find(name)?.ty;
    let alternatives =
        alternatives.iter().filter_map(|(bytes, source)| Some((ty.decode(bytes)?, &**source)));
    Some(NativeAnswer {
        api: device.native_answers.as_ref()?.api,
        value: ty.decode(bytes)?,
        source: source.as_deref()?,
        derived: *derived,
        alternatives: alternatives.collect(),
    })
}

/// What tells a device across APIs. It is the native API's word, since the answers under test
/// may be wrong.
struct Identity {
    api: Api,
    sub_device: Option<usize>,
    vendor: Value,
    uuid: Option<Value>,
    product: Option<Value>,
}

impl Identity {
    fn of(device: &DeviceResult) -> Option<Self> {
        let said = |name| answer(device, name).map(|answer| answer.value);
        let blank = |uuid: &Value| matches!(uuid, Value::List(bytes) if bytes.iter().all(|byte| byte.number() == Some(0)));
        Some(Self {
            api: device.native_answers.as_ref()?.api,
            sub_device: device.index.sub,
            vendor: said("VENDOR_ID")?,
            uuid: said("UUID").filter(|uuid| !blank(uuid)),
            product: said("DEVICE_ID"),
        })
    }

    fn resembles(&self, other: &Self) -> bool {
        let same = match (&self.uuid, &other.uuid) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.product.is_some() && self.product == other.product,
        };
        same && (&self.vendor, self.sub_device) == (&other.vendor, other.sub_device)
    }
}

/// The same device under each other API. Devices that nothing tells apart are paired in order,
/// provided that both backends have as many of them.
fn twins(devices: &[DeviceResult], identities: &[(usize, Identity)], index: usize) -> Vec<usize> {
    let Some((_, own)) = identities.iter().find(|(position, _)| *position == index) else {
        return Vec::new();
    };
    let alike: Vec<&(usize, Identity)> =
        identities.iter().filter(|(_, other)| own.resembles(other)).collect();
    let peers = |of: usize| -> Vec<usize> {
        alike
            .iter()
            .map(|(peer, _)| *peer)
            .filter(|peer| devices[*peer].device.backend == devices[of].device.backend)
            .collect()
    };
    let ours = peers(index);
    let (mut twins, mut heard) = (Vec::new(), vec![own.api]);
    for (other, identity) in &alike {
        if !heard.contains(&identity.api) && peers(*other).len() == ours.len() {
            heard.push(identity.api);
            twins.extend(
                ours.iter()
                    .zip(peers(*other))
                    .find(|(peer, _)| **peer == index)
                    .map(|(_, twin)| twin),
            );
        }
    }
    twins
}
