//! The library standing alone: one conforming adapter and platform, whose devices are all the
//! imaginary one. It makes no other object.

use crate::call::{Ask, Reply, Words, store};
use crate::imaginary::{self, Answer::Named, Answer::Numbers};
use crate::info::{arity, print, printed_by};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use ur_conform_expectations::{Getter, Query, ResultCode, Table};

const CONFIG: usize = 0x4000_0000;
const ADAPTER: usize = 0x5000_0000;
const PLATFORM: usize = 0x5800_0000;
/// A device's handle is this, plus `FAMILY` times its index, plus a sub-device's index and 1.
const DEVICES: usize = 0x6000_0000;
const FAMILY: usize = 0x100;
const BY_AFFINITY_DOMAIN: u64 = 0x1088;
const NUMA: u64 = 1;

pub struct Host {
    table: Arc<Table>,
    devices: usize,
    sub_devices: usize,
    /// The counts of the loader's configuration and of the adapter.
    references: [AtomicU64; 2],
}

impl Host {
    pub fn new(table: Arc<Table>, devices: usize, sub_devices: usize) -> Self {
        Self { table, devices, sub_devices, references: [1, 1].map(AtomicU64::new) }
    }

    pub fn call(&self, function: &str, words: &Words) -> ResultCode {
        match function {
            "urLoaderConfigCreate" => store(words[0], CONFIG),
            "urLoaderConfigRetain" | "urAdapterRetain" => {
                self.references(words[0]).fetch_add(1, Relaxed);
            }
            "urLoaderConfigRelease" | "urAdapterRelease" => {
                self.references(words[0]).fetch_sub(1, Relaxed);
            }
            "urLoaderConfigEnableLayer"
            | "urLoaderInit"
            | "urLoaderTearDown"
            | "urDeviceRetain"
            | "urDeviceRelease" => {}
            "urAdapterGet" => list(words, [ADAPTER].into_iter()),
            "urPlatformGet" => {
                // The adapters come first: one, or before 2025.3 an array and its length.
                let count = arity(&self.table, function).expect("every release has it");
                list(&words[count - 3..], [PLATFORM].into_iter());
            }
            "urDeviceGet" => list(&words[2..], (0..self.devices).map(|i| DEVICES + i * FAMILY)),
            "urDevicePartition" if self.parts(words[0]) != 0 => {
                list(&words[2..], words[0] + 1..words[0] + 1 + self.sub_devices);
            }
            "urLoaderConfigGetInfo" => return self.get(Getter::LoaderConfig, words),
            "urAdapterGetInfo" => return self.get(Getter::Adapter, words),
            "urPlatformGetInfo" => return self.get(Getter::Platform, words),
            "urDeviceGetInfo" => return self.get(Getter::Device, words),
            _ => {
                let Some(getter) = printed_by(function) else {
                    return ResultCode::UNSUPPORTED_FEATURE;
                };
                // As in a real loader, a deprecated query has no name.
                let query =
                    self.table.numbered(getter, words[0] as u32).filter(|query| !query.deprecated);
                return print(query.map_or("unknown enumerator", |query| &query.symbol), words);
            }
        }
        ResultCode::SUCCESS
    }

    fn get(&self, getter: Getter, words: &Words) -> ResultCode {
        let ask = Ask::at(words, 1);
        if words[0] == 0 {
            return ResultCode::INVALID_NULL_HANDLE;
        }
        let Some(query) = self.table.numbered(getter, ask.query) else {
            return ResultCode::INVALID_ENUMERATION;
        };
        match ask.refusal().map_or_else(|| self.answer(query, words[0]), Err) {
            Ok(bytes) => ask.deliver(&bytes),
            Err(code) => code,
        }
    }

    fn references(&self, handle: usize) -> &AtomicU64 {
        &self.references[usize::from(handle == ADAPTER)]
    }

    /// The number of sub-devices that `device` splits into.
    fn parts(&self, device: usize) -> usize {
        if device.is_multiple_of(FAMILY) { self.sub_devices } else { 0 }
    }

    fn answer(&self, query: &Query, handle: usize) -> Reply {
        let (parts, is_sub) = (self.parts(handle) as u64, !handle.is_multiple_of(FAMILY));
        let handle = handle as u64;
        let number = |value| Ok(Numbers(&[value]).encoded(&query.ty));
        let answer = match query.name.as_str() {
            "UUID" => return Ok([*b"faultyur", handle.to_be_bytes()].concat()),
            "LOADER_CONFIG_INFO_REFERENCE_COUNT" | "ADAPTER_INFO_REFERENCE_COUNT" => {
                return number(self.references(handle as usize).load(Relaxed));
            }
            "PLATFORM" => Numbers(&[PLATFORM as u64]),
            "PLATFORM_INFO_ADAPTER" => Numbers(&[ADAPTER as u64]),
            "PARENT_DEVICE" if is_sub => return number(handle - handle % FAMILY as u64),
            "PARTITION_TYPE" if is_sub => Numbers(&[BY_AFFINITY_DOMAIN, NUMA]),
            "SUPPORTED_PARTITIONS" if parts != 0 => Numbers(&[BY_AFFINITY_DOMAIN]),
            "PARTITION_MAX_SUB_DEVICES" => return number(parts),
            "PARTITION_AFFINITY_DOMAIN" if parts != 0 => Named("NUMA NEXT_PARTITIONABLE"),
            "MAX_COMPUTE_UNITS" | "NUM_COMPUTE_UNITS" if parts != 0 => {
                return number(imaginary::COMPUTE_UNITS * parts);
            }
            _ => return imaginary::answer(query),
        };
        Ok(answer.encoded(&query.ty))
    }
}

/// Answers `(room, handles, count)`, with which every function that lists handles ends.
fn list(words: &[usize], handles: impl ExactSizeIterator<Item = usize>) {
    store(words[2], handles.len() as u32);
    for (index, handle) in handles.take(words[0] as u32 as usize).enumerate() {
        store(words[1] + index * size_of::<usize>(), handle);
    }
}
