//! The kernels as host functions, which is how UR's Native CPU adapter takes them.
//!
//! That adapter calls a function once for each work-item or, when it is built with its own
//! compiler passes, once for each group. So each function here does a whole group's work in the
//! call for its first item. A barrier is then the end of a loop over the items.

use std::ffi::{CStr, c_void};
use ur_conform_expectations::commands::launch::{Parameter, SIGNATURES, blend, fold};

pub(super) type Entry = unsafe extern "C" fn(*const *mut c_void, *const State);

macro_rules! kernels {
    ($($name:literal => $kernel:expr,)*) => {
        &[$(($name, {
            unsafe extern "C" fn entry(arguments: *const *mut c_void, state: *const State) {
                // SAFETY: the adapter passes its state, and a launch gives the kernel the arguments
                // that its source declares.
                unsafe {
                    let kernel: unsafe fn(&Group<'_>) = $kernel;
                    if (*state).local_id == [0; 3] {
                        kernel(&Group { arguments, state: &*state });
                    }
                }
            }
            entry
        })),*]
    };
}

/// Each does what the kernel of its name does in `adapters/kernels`.
pub(super) const KERNELS: &[(&CStr, Entry)] = kernels! {
    c"empty" => |_| (),
    c"count_up" => count_up,
    c"multiply_add" => multiply_add,
    c"late_fill" => late_fill,
    c"address_of" => |group| group.write(0, 0, group.pointer(1) as u32 & group.read(2, 0)),
    c"copy_constant" => copy_constant,
    c"count_through_group" => count_through_group,
    c"count_through_local" => count_through_local,
    c"count_through_three_locals" => count_through_three_locals,
    c"ids" => ids,
    c"count_runs" => count_runs,
    c"specialized" => |group| group.write(0, 0, 1),
    c"shaped_1" => shaped,
    c"shaped_64" => shaped,
    c"blend" => blends::<0>,
    c"blend_scalars" => blends::<1>,
    c"blend_scalars_and_vectors" => blends::<2>,
    c"structs_blend" => blends::<3>,
    c"blend_locals" => blends::<4>,
    c"blend_locals_wide" => blends::<5>,
    c"argument_bytes_32" => argument_bytes::<32>,
    c"argument_bytes_256" => argument_bytes::<256>,
    c"argument_bytes_1024" => argument_bytes::<1024>,
    c"argument_bytes_2048" => argument_bytes::<2048>,
    c"argument_bytes_4096" => argument_bytes::<4096>,
    c"arguments_4" => arguments::<4>,
    c"arguments_32" => arguments::<32>,
    c"arguments_128" => arguments::<128>,
    c"arguments_255" => arguments::<255>,
    c"constant_arguments_3" => constant_arguments::<3>,
    c"constant_arguments_8" => constant_arguments::<8>,
    c"constant_arguments_16" => constant_arguments::<16>,
    c"constant_arguments_64" => constant_arguments::<64>,
};

fn find(name: &str) -> Option<&'static (&'static CStr, Entry)> {
    KERNELS.iter().find(|(each, _)| each.to_bytes() == name.as_bytes())
}

/// Whether there is a host function for the kernel `name`.
pub(super) fn has(name: &str) -> bool {
    find(name).is_some()
}

/// The adapter's binary for those of `kernels` that are here: pairs of a name and a function,
/// ended by two nulls.
pub(super) fn table(kernels: &[&str]) -> Vec<u8> {
    let pairs = kernels.iter().filter_map(|name| find(name));
    let words = pairs.flat_map(|(name, entry)| [name.as_ptr() as usize, *entry as usize]);
    words.chain([0, 0]).flat_map(usize::to_ne_bytes).collect()
}

/// The start of what the adapter tells a kernel of its launch.
#[repr(C)]
pub(super) struct State {
    global_id: [usize; 3],
    global_size: [usize; 3],
    local_size: [usize; 3],
    group_id: [usize; 3],
    local_id: [usize; 3],
    groups: [usize; 3],
    offset: [usize; 3],
}

/// One work-group of a launch.
struct Group<'a> {
    /// A pointer is passed as it is, and a value by its address.
    arguments: *const *mut c_void,
    state: &'a State,
}

fn linear([x, y, z]: [usize; 3], [width, height, _]: [usize; 3]) -> usize {
    x + width * (y + height * z)
}

impl Group<'_> {
    /// The local ids of its items.
    fn local_ids(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let [width, height, _] = self.state.local_size;
        (0..self.size()).map(move |i| [i % width, i / width % height, i / width / height])
    }

    fn size(&self) -> usize {
        self.state.local_size.iter().product()
    }

    fn number(&self) -> usize {
        linear(self.state.group_id, self.state.groups)
    }

    /// The global id of an item, without the offset.
    fn position(&self, local: [usize; 3]) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.state.group_id[axis] * self.state.local_size[axis] + local[axis])
    }

    /// The linear global ids of its items.
    fn items(&self) -> impl Iterator<Item = usize> {
        self.local_ids().map(|local| linear(self.position(local), self.state.global_size))
    }

    /// # Safety
    ///
    /// The kernel has this argument.
    unsafe fn pointer(&self, argument: usize) -> *mut u32 {
        // SAFETY: by the caller's promise.
        unsafe { *self.arguments.add(argument) }.cast()
    }

    /// # Safety
    ///
    /// The argument is a value or points to memory, and that has the word `index`.
    unsafe fn read(&self, argument: usize, index: usize) -> u32 {
        // SAFETY: by the caller's promise.
        unsafe { self.pointer(argument).add(index).read_volatile() }
    }

    /// # Safety
    ///
    /// The argument points to memory that has the word `index`.
    unsafe fn write(&self, argument: usize, index: usize, word: u32) {
        // SAFETY: by the caller's promise.
        unsafe { self.pointer(argument).add(index).write_volatile(word) }
    }

    /// # Safety
    ///
    /// The `N` arguments from `first` on are each a `uint`.
    unsafe fn values<const N: usize>(&self, first: usize) -> [u32; N] {
        // SAFETY: by the caller's promise.
        std::array::from_fn(|index| unsafe { self.read(first + index, 0) })
    }
}

/// Every kernel has the same precondition, which is said once here: `group` has the arguments that
/// the kernel's source declares, with memory as large as they say.
macro_rules! kernel {
    ($(fn $name:ident $(<const $n:ident>)? ($group:ident) $body:block)*) => {$(
        unsafe fn $name $(<const $n: usize>)? ($group: &Group<'_>) {
            // SAFETY: the body touches only what those arguments allow.
            unsafe { $body }
        }
    )*};
}

kernel! {
    fn count_up(group) {
        let [count, first, step] = group.values(1);
        for i in group.items().filter(|i| *i < count as usize) {
            group.write(0, i, first.wrapping_add(step.wrapping_mul(i as u32)));
        }
    }

    fn multiply_add(group) {
        let [count, factor, addend] = group.values(2);
        for i in group.items().filter(|i| *i < count as usize) {
            group.write(0, i, group.read(1, i).wrapping_mul(factor).wrapping_add(addend));
        }
    }

    fn late_fill(group) {
        let [count, value, rounds] = group.values(1);
        let mut x = value | 1;
        for _ in 0..rounds {
            x ^= x << 13;
            x ^= x >> 17;
            x ^= x << 5;
        }
        (0..count as usize).for_each(|i| group.write(0, i, if x == 0 { 0 } else { value }));
    }

    fn copy_constant(group) {
        let [from, count] = group.values(2).map(|value| value as usize);
        for i in group.items().filter(|i| *i < count) {
            group.write(0, i, group.read(1, from + i));
        }
    }

    fn count_through_group(group) {
        let [size, count, first] = group.values(2);
        let (size, start) = (size as usize, group.number() * size as usize);
        if group.size() == size && start + size <= count as usize {
            (0..size).for_each(|i| group.write(1, i, first.wrapping_add((start + i) as u32)));
            (0..size).for_each(|i| group.write(0, start + i, group.read(1, i)));
        }
    }

    fn count_through_local(group) {
        let [count, first] = group.values(2);
        (0..count).for_each(|i| group.write(1, i as usize, first.wrapping_add(i)));
        (0..count as usize).for_each(|i| group.write(0, i, group.read(1, i)));
    }

    fn count_through_three_locals(group) {
        let [each, first] = group.values(3);
        let (each, word) = (each as usize, |i: usize| first.wrapping_add(i as u32));
        (0..256).for_each(|i| group.write(0, i, word(i)));
        (0..2 * each).for_each(|i| group.write(1 + i / each, i % each, word(256 + i)));
        (0..2 * each).for_each(|i| group.write(0, 256 + i, group.read(1 + i / each, i % each)));
    }

    fn ids(group) {
        let ([count], state) = (group.values(1), group.state);
        let numbered = (group.number() * group.size()..count as usize).zip(group.local_ids());
        for (item, local) in numbered {
            for axis in 0..3 {
                let ids = [
                    group.position(local)[axis] + state.offset[axis],
                    state.global_size[axis],
                    state.offset[axis],
                    local[axis],
                    state.local_size[axis],
                    state.group_id[axis],
                    state.groups[axis],
                ];
                for (index, id) in ((item * 3 + axis) * 7..).zip(ids) {
                    group.write(0, index, id as u32);
                }
            }
        }
    }

    fn count_runs(group) {
        let [count, first, shift] = group.values(1);
        for next in group.items().map(|i| i + 1).filter(|next| next.trailing_zeros() >= shift) {
            let run = (next >> shift) - 1;
            if run < count as usize {
                group.write(0, run, first.wrapping_add(run as u32));
            }
        }
    }

    fn blends<const SIGNATURE>(group) {
        let parameters = SIGNATURES[SIGNATURE].1;
        let find = |wanted| parameters.iter().position(|parameter| *parameter == wanted);
        let lengths = find(Parameter::Lengths).map_or(0, |at| group.read(at, 0)).to_le_bytes();
        let (mut locals, mut folded) = (lengths.into_iter().enumerate(), Vec::new());
        for (at, parameter) in parameters.iter().enumerate() {
            let start: *mut u8 = group.pointer(at).cast();
            match *parameter {
                Parameter::Value(size) => folded.push((None, start, size)),
                Parameter::Local(size) => {
                    let (number, length) = locals.next().unwrap_or_default();
                    for element in 0..usize::from(length) {
                        start.add(element * size).write_bytes((64 * number + element + 1) as u8, size);
                    }
                    folded.push((Some((start.addr() % size) as u8), start, usize::from(length) * size));
                }
                _ => {}
            }
        }
        let hash = fold(folded.into_iter().flat_map(|(misalignment, start, size)| {
            misalignment.into_iter().chain(std::slice::from_raw_parts(start, size).iter().copied())
        }));
        let [output, input, count] = [Parameter::Output, Parameter::Input, Parameter::Count].map(find).map(Option::unwrap_or_default);
        for i in group.items().filter(|i| *i < group.read(count, 0) as usize) {
            group.write(output, i, blend(group.read(input, i), hash, i as u32));
        }
    }

    fn shaped(group) {
        let [put, get] = group.values(1);
        group.write(0, 0, (put == get % 256).into());
    }

    fn argument_bytes<const SIZE>(group) {
        let count = (group.read(1, 0) as usize).min((SIZE - 8) / 4);
        (0..count).for_each(|i| group.write(0, i, group.read(1, i)));
    }

    fn arguments<const COUNT>(group) {
        (0..2 * (COUNT - 1)).for_each(|i| group.write(0, i, group.read(1 + i / 2, i % 2)));
    }

    fn constant_arguments<const COUNT>(group) {
        (0..COUNT).for_each(|i| group.write(0, i, group.read(1 + i, 0)));
    }
}
