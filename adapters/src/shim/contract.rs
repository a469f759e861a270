//! UR's C contract, around the devices of any shim.

use super::{Platform, QueryNumbers, Reply, ShimDevice, fixed};
use crate::{
    Adapter, Backend, CallError, DriverTest, Handle, Listed, LoadError, Loaded, Missing,
    NativeGetter, Options, Target,
};
use std::ffi::c_void;
use std::sync::{Arc, PoisonError, RwLock};
use ur_conform_expectations::native::Api;
use ur_conform_expectations::{Getter, Release, ResultCode, Table};

// A handle is one of these plus a position in `Shim::nodes`, so no handle is ever dereferenced.
// A platform is numbered as its first device is.
const DEVICE: usize = 0x1000_0000;
const PLATFORM: usize = 0x2000_0000;
const ADAPTER: usize = 0x3000_0000;

#[derive(Clone)]
struct Node {
    device: Arc<dyn ShimDevice>,
    platform: Handle,
    parent: Handle,
}

struct Shim {
    backend: &'static Backend,
    numbers: QueryNumbers,
    nodes: RwLock<Vec<Node>>,
}

/// Loads a shim of `backend`, whose driver `open` starts.
pub fn load(
    backend: &'static Backend,
    options: &Options,
    open: impl FnOnce(&QueryNumbers) -> Result<Vec<Platform>, LoadError>,
) -> Result<Loaded, LoadError> {
    let table = options.table.clone().unwrap_or_else(|| Table::builtin(Release::LATEST));
    let numbers = QueryNumbers::of(&table);
    let mut nodes = Vec::new();
    for devices in open(&numbers)? {
        let platform = Handle(PLATFORM + nodes.len());
        let node = |device: Box<dyn ShimDevice>| Node {
            device: device.into(),
            platform,
            parent: Handle::NULL,
        };
        nodes.extend(devices.into_iter().map(node));
    }
    let adapter = Box::new(Shim { backend, numbers, nodes: RwLock::new(nodes) });
    Ok(Loaded { adapter, table, notes: Vec::new() })
}

impl Shim {
    fn node(&self, base: usize, handle: usize) -> Option<Node> {
        let nodes = self.nodes.read().unwrap_or_else(PoisonError::into_inner);
        nodes.get(handle.checked_sub(base)?).cloned()
    }

    fn answer(&self, getter: Getter, handle: usize, query: &str) -> Reply {
        let node = match getter {
            Getter::Device => self.node(DEVICE, handle).ok_or(ResultCode::INVALID_DEVICE)?,
            Getter::Platform => self.node(PLATFORM, handle).ok_or(ResultCode::INVALID_PLATFORM)?,
            _ => return Err(ResultCode::UNSUPPORTED_FEATURE),
        };
        match query {
            "PLATFORM" => fixed(node.platform.0),
            "PARENT_DEVICE" => fixed(node.parent.0),
            "REFERENCE_COUNT" => fixed(1_u32),
            "PLATFORM_INFO_ADAPTER" => fixed(ADAPTER),
            _ => node.device.answer(query),
        }
    }
}

impl Adapter for Shim {
    fn devices(&self) -> Result<Vec<Listed>, CallError> {
        let nodes = self.nodes.read().unwrap_or_else(PoisonError::into_inner);
        let roots = nodes.iter().enumerate().filter(|(_, node)| node.parent == Handle::NULL);
        Ok(roots
            .map(|(index, node)| {
                Listed::new(self.backend.name, node.platform, Handle(DEVICE + index))
            })
            .collect())
    }

    unsafe fn get_info(
        &self,
        getter: Getter,
        Target([handle, ..]): Target,
        query: u32,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> ResultCode {
        if handle == 0 {
            return ResultCode::INVALID_NULL_HANDLE;
        }
        if value.is_null() && (size != 0 || size_ret.is_null()) {
            return ResultCode::INVALID_NULL_POINTER;
        }
        let Some(query) = self.numbers.name(getter, query) else {
            return ResultCode::INVALID_ENUMERATION;
        };
        if size == 0 && !value.is_null() {
            return ResultCode::INVALID_SIZE;
        }
        let bytes = match self.answer(getter, handle, query) {
            Ok(answer) => answer.bytes,
            Err(code) => return code,
        };
        if !value.is_null() {
            if size < bytes.len() {
                return ResultCode::INVALID_SIZE;
            }
            // SAFETY: the caller lends `size` bytes at `value`, and the answer is no longer.
            unsafe { value.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        }
        if !size_ret.is_null() {
            // SAFETY: the caller lends `size_ret` unless it is null.
            unsafe { size_ret.write(bytes.len()) };
        }
        ResultCode::SUCCESS
    }

    fn getters(&self) -> &[Getter] {
        &[Getter::Platform, Getter::Device]
    }

    fn partition(&self, device: Handle, compute_units: u32) -> Result<Vec<Handle>, CallError> {
        let root = self
            .node(DEVICE, device.0)
            .ok_or_else(|| CallError::new("partition", ResultCode::INVALID_DEVICE))?;
        let parts = root.device.partition(compute_units)?;
        let mut nodes = self.nodes.write().unwrap_or_else(PoisonError::into_inner);
        let first = nodes.len();
        nodes.extend(parts.into_iter().map(|part| Node {
            device: part.into(),
            platform: root.platform,
            parent: device,
        }));
        Ok((first..nodes.len()).map(|index| Handle(DEVICE + index)).collect())
    }

    fn native(&self, device: Handle) -> Result<Option<(Api, Handle)>, CallError> {
        Ok(self.node(DEVICE, device.0).and_then(|node| node.device.native()))
    }

    fn native_getters(
        &self,
        device: Handle,
        test: &DriverTest,
        part: usize,
    ) -> Result<Vec<NativeGetter>, Missing> {
        let gone = || Missing::Unsupported("the device is gone".into());
        self.node(DEVICE, device.0).ok_or_else(gone)?.device.getters(test, part)
    }

    fn handle(&self) -> Option<Handle> {
        Some(Handle(ADAPTER))
    }
}
