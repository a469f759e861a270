//! Random misbehaviour: the faults and devices that a seed stands for.

use ur_conform_expectations::{Getter, Table};

/// The calls of start-up and shutdown.
const LIFE_CYCLE: &[&str] = &[
    "urPrintDeviceInfo",
    "urLoaderConfigCreate",
    "urLoaderInit",
    "urAdapterGet",
    "urPlatformGet",
    "urPlatformGetInfo",
    "urDeviceGet",
    "urAdapterRelease",
    "urLoaderTearDown",
];
/// The calls by which a device is used.
const USES: &[&str] = &[
    "urContextCreate",
    "urQueueCreate",
    "urQueueFinish",
    "urQueueFlush",
    "urMemBufferCreate",
    "urUSM*Alloc",
    "urUSMFree",
    "urProgramBuild",
    "urKernelCreate",
    "urEnqueue*",
    "urEnqueueKernelLaunch*",
    "urEnqueueMemBufferRead",
    "urEventWait",
    "urEventRelease",
    "urMemRelease",
    "urQueueRelease",
    "urContextRelease",
];
/// The queries that are asked before any test, to tell a device from others.
const IDENTITY: &[&str] = &["NAME", "UUID", "VENDOR_ID", "DRIVER_VERSION", "MAX_COMPUTE_UNITS"];
const MISCHIEF: &[&str] = &[
    "segfault",
    "segfault-elsewhere",
    "abort",
    "exit=0",
    "exit=1",
    "hang",
    "deaf-hang",
    "corrupt-heap",
    "flood",
    "flood-descriptors",
    "close-output",
    "close-descriptors",
    "fork",
    "fork segfault",
    "fork deaf-hang",
    "flood abort",
    "close-descriptors hang",
    "print=%00%1b[2J%ff",
];
/// What can be done on every call without making a run long.
const CHEAP: &[&str] = &["fork", "close-output", "print=chatter"];
const DEVICES: &[&str] = &["1", "1", "1", "2", "2", "3", "3,1", "1,3", "2,0", "2,1,2"];

/// SplitMix64, so that a seed means the same on every machine.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) as usize % bound
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}

/// The values of `FAULTY_UR` and `FAULTY_UR_DEVICES` for `seed`. Where the test has chosen the
/// `devices`, they may be thousands, so a query's fault strikes on one of them only.
pub fn scenario(seed: u64, table: &Table, devices: Option<String>) -> (String, String) {
    let mut random = Random(seed);
    let queries = table.queries.iter().filter(|query| query.getter == Getter::Device);
    let queries: Vec<&str> = queries.map(|query| query.name.as_str()).collect();
    let drawn = random.pick(DEVICES);
    let crowd = devices.is_some();

    let fault = |_| {
        let mischief = random.pick(MISCHIEF);
        let mut fault = match random.below(10) {
            0 => return format!("urDeviceGetInfo {}", random.pick(CHEAP)),
            1..=2 => {
                return format!("{} {mischief}{}", random.pick(LIFE_CYCLE), start(&mut random));
            }
            3..=4 => format!("{} {mischief}", random.pick(IDENTITY)),
            5..=6 if !mischief.contains("flood") => {
                let after = random.below(3000);
                return format!(
                    "urDeviceGetInfo {mischief} after={after} start={}",
                    random.below(2)
                );
            }
            _ => format!("{} {mischief}", random.pick(&queries)),
        };
        fault += random.pick(&["", "", " on=read", " on=no-size-ret", " on=short", " after=3"]);
        if crowd || random.below(3) == 0 {
            fault += &format!(" device={}", random.below(2));
        }
        fault + start(&mut random)
    };
    let faults: Vec<String> = (0..1 + seed % 4).map(fault).collect();
    (faults.join("; "), devices.unwrap_or_else(|| drawn.into()))
}

/// The value of `FAULTY_UR` for `seed` on top of a real driver: mischief while a device is used.
pub fn faults_in_use(seed: u64) -> String {
    let mut random = Random(seed);
    let fault = |number| {
        let (function, mischief) = (random.pick(USES), random.pick(MISCHIEF));
        let most = 1 << random.below(7);
        let after = random.below(most);
        // Once in a process, since a test makes thousands of such calls.
        let (calls, start) = (format!("$calls[{number}]"), start(&mut random));
        format!("{function} {calls}:={calls}+1; {function} if={calls}=={after} {mischief}{start}")
    };
    Vec::from_iter((0..1 + seed % 3).map(fault)).join("; ")
}

/// Half of the faults strike in one process only.
fn start(random: &mut Random) -> &'static str {
    random.pick(&["", "", " start=0", " start=1"])
}
